# 32-bit ARM Linux with hard floats, with Debian's g++-arm-linux-gnueabihf. NEON is chosen at run time.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR armv7)
set(CMAKE_C_COMPILER arm-linux-gnueabihf-gcc)
set(CMAKE_CXX_COMPILER arm-linux-gnueabihf-g++)
set(INGOT_MONITOR_FOR_OLD_GLIBC ON CACHE BOOL "Link the monitor so that it starts on glibc 2.31")
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-arm -L /usr/arm-linux-gnueabihf -cpu cortex-a8)  # The first with NEON.
