# Cortex-M7 with either of its FPUs.
set(CMAKE_SYSTEM_PROCESSOR cortex-m7)
include(${CMAKE_CURRENT_LIST_DIR}/cortex-m.cmake)
