# A 32-bit RISC-V microcontroller. The code is rv32imc, which also runs on rv32imac. For another core, give
# -DINGOT_MACHINE_FLAGS='-march=... -mabi=...'; for a vendor's compiler, give -DINGOT_COMPILER_PREFIX=riscv32-esp-elf-.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR riscv32)
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
if(NOT INGOT_COMPILER_PREFIX)
  ingot_target_field(INGOT_COMPILER_PREFIX riscv32 compiler_prefix)
endif()
if(NOT INGOT_MACHINE_FLAGS)
  ingot_target_field(INGOT_MACHINE_FLAGS riscv32 machine_flags)
endif()
set(CMAKE_C_COMPILER ${INGOT_COMPILER_PREFIX}gcc)
set(CMAKE_CXX_COMPILER ${INGOT_COMPILER_PREFIX}g++)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES INGOT_COMPILER_PREFIX INGOT_MACHINE_FLAGS INGOT_CXX_HEADERS)

# Sets the variable to whether the compiler has a file of this name among its libraries.
function(ingot_compiler_has variable file)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${file} OUTPUT_VARIABLE path)
  cmake_path(IS_ABSOLUTE path is_found)
  set(${variable} ${is_found} PARENT_SCOPE)
endfunction()

set(CMAKE_C_FLAGS_INIT "${INGOT_MACHINE_FLAGS}")
set(ingot_cxx_flags "-fno-exceptions -fno-rtti -fno-threadsafe-statics")
ingot_compiler_has(ingot_has_cxx_library libstdc++.a)
if(NOT ingot_has_cxx_library)
  # Debian's compiler has picolibc and no C++ library. Device code needs only that library's headers, and those
  # of Debian's GCC for Cortex-M suit any 32-bit core. The C compiler links, since it asks for no libstdc++.a.
  ingot_compiler_has(ingot_has_picolibc picolibc.specs)
  if(NOT INGOT_CXX_HEADERS)
    file(GLOB ingot_releases /usr/include/newlib/c++/*)
    list(POP_BACK ingot_releases INGOT_CXX_HEADERS)
  endif()
  if(NOT ingot_has_picolibc OR NOT INGOT_CXX_HEADERS)
    message(FATAL_ERROR "A build for RISC-V needs ${CMAKE_CXX_COMPILER} with C and C++ headers. On Debian those are "
                        "gcc-riscv64-unknown-elf, picolibc-riscv64-unknown-elf and libstdc++-arm-none-eabi-dev.")
  endif()
  string(APPEND CMAKE_C_FLAGS_INIT " --specs=picolibc.specs")
  string(APPEND ingot_cxx_flags " -I${INGOT_CXX_HEADERS} -I${INGOT_CXX_HEADERS}/arm-none-eabi/thumb/v6-m/nofp")
  set(CMAKE_CXX_LINK_EXECUTABLE
      "<CMAKE_C_COMPILER> <FLAGS> <CMAKE_CXX_LINK_FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES> -lm")
endif()
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} ${ingot_cxx_flags}")
