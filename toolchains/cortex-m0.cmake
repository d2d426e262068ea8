# Cortex-M0 and M0+.
set(CMAKE_SYSTEM_PROCESSOR cortex-m0)
include(${CMAKE_CURRENT_LIST_DIR}/cortex-m.cmake)
