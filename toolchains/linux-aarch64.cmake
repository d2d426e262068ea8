# 64-bit ARM Linux, with Debian's g++-aarch64-linux-gnu.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
ingot_target_field(ingot_prefix ${CMAKE_SYSTEM_PROCESSOR} compiler_prefix)
set(CMAKE_C_COMPILER ${ingot_prefix}gcc)
set(CMAKE_CXX_COMPILER ${ingot_prefix}g++)
set(INGOT_MONITOR_FOR_OLD_GLIBC ON CACHE BOOL "Link the monitor so that it starts on glibc 2.31")
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
