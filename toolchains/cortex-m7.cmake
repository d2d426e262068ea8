# Cortex-M7 with either of its FPUs.
set(CMAKE_SYSTEM_PROCESSOR cortex-m7)
set(float_flags "-mfloat-abi=hard -mfpu=fpv5-sp-d16")
include(${CMAKE_CURRENT_LIST_DIR}/cortex-m.cmake)
