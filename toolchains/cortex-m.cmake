# What the bare-metal toolchain files share. Each sets CMAKE_SYSTEM_PROCESSOR to its target first, and
# targets.json gives the compiler and its flags.
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
ingot_target_field(ingot_prefix ${CMAKE_SYSTEM_PROCESSOR} compiler_prefix)
ingot_target_field(ingot_machine_flags ${CMAKE_SYSTEM_PROCESSOR} machine_flags)
ingot_target_field(ingot_float_abi ${CMAKE_SYSTEM_PROCESSOR} float_abi)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER ${ingot_prefix}gcc)
set(CMAKE_CXX_COMPILER ${ingot_prefix}g++)
set(CMAKE_C_FLAGS_INIT "${ingot_machine_flags} -mfloat-abi=${ingot_float_abi}")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -fno-exceptions -fno-rtti -fno-threadsafe-statics")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
