# Cortex-M33 with its FPU and the DSP extension.
set(CMAKE_SYSTEM_PROCESSOR cortex-m33)
include(${CMAKE_CURRENT_LIST_DIR}/cortex-m.cmake)
