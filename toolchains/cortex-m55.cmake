# Cortex-M55 with Helium and its FPU.
set(CMAKE_SYSTEM_PROCESSOR cortex-m55)
set(float_flags "-mfloat-abi=hard")
include(${CMAKE_CURRENT_LIST_DIR}/cortex-m.cmake)
