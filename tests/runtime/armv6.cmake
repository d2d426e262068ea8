# Checks that a toolchain with the defaults of Raspberry Pi OS builds the NEON variants and asks the CPU
# for them. Run with -DSOURCE=... -DBUILD=... -DOBJDUMP=... -P. It compiles only the files that tell.
cmake_minimum_required(VERSION 3.25)

set(flags "-march=armv6 -mfpu=vfp -marm")
execute_process(COMMAND ${CMAKE_COMMAND} -S ${SOURCE} -B ${BUILD} -G Ninja
                        --toolchain ${SOURCE}/toolchains/linux-armv7.cmake -DCMAKE_C_FLAGS=${flags}
                        -DCMAKE_CXX_FLAGS=${flags} -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-Og -DINGOT_VULKAN=OFF
                        -DINGOT_WARNINGS_AS_ERRORS=ON
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)

function(expect_code object pattern)
  execute_process(COMMAND ${CMAKE_COMMAND} --build ${BUILD} --target ${object} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${OBJDUMP} --disassemble --reloc ${BUILD}/${object} OUTPUT_VARIABLE code
                  COMMAND_ERROR_IS_FATAL ANY)
  if(NOT code MATCHES "${pattern}")
    message(FATAL_ERROR "${object} lacks ${pattern}")
  endif()
endfunction()

expect_code(runtime/CMakeFiles/ingot_runtime.dir/Unity/neon.cpp.o "vmla\\.f32.q")
expect_code(runtime/CMakeFiles/ingot_runtime.dir/Unity/fast.cpp.o getauxval)
expect_code(platform/CMakeFiles/ingot_platform.dir/linux/thread_pool.cpp.o pthread_create)
