# Cortex-M33 with its FPU and the DSP extension.
set(CMAKE_SYSTEM_PROCESSOR cortex-m33)
set(float_flags "-mfloat-abi=hard -mfpu=fpv5-sp-d16")
include(${CMAKE_CURRENT_LIST_DIR}/cortex-m.cmake)
