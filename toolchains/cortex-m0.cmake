# Cortex-M0 and M0+.
set(CMAKE_SYSTEM_PROCESSOR cortex-m0)
set(float_flags "-mfloat-abi=soft")
include(${CMAKE_CURRENT_LIST_DIR}/cortex-m.cmake)
