# Reads targets.json, whose fields host/target.h explains. Its "cmake" objects are for the build alone:
#
# - device_flags are for all of the runtime. AArch64's one atomic would otherwise call into a library
#   that has a static constructor.
# - small_unit_flags are for the unit that mostly checks parameters. Helium has none, because its loops
#   are so short that the code around them counts.
# - gcc_simd_flags are for the units of "isas". NEON's loops would spill if GCC moved each expression
#   down to its use.

# Sets the variable to the list of all targets' names.
function(ingot_list_targets variable)
  file(READ ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/targets.json json)
  string(REGEX MATCHALL "\"name\": \"[^\"]+" names "${json}")
  list(TRANSFORM names REPLACE ".*\"" "")
  set(${variable} ${names} PARENT_SCOPE)
endfunction()

# ingot_target_field(<variable> <target> <key>...)
#
# Sets the variable to a field of the target, or to nothing if there is no such field or target. An
# array becomes a list, and with no key the result is the target's JSON.
function(ingot_target_field variable target)
  file(READ ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/targets.json json)
  ingot_list_targets(names)
  list(FIND names "${target}" index)
  string(JSON value ERROR_VARIABLE error GET "${json}" "${index}" ${ARGN})
  if(error OR index EQUAL -1)
    set(value "")
  elseif(value MATCHES "^\\[")
    string(REGEX MATCHALL "[a-z0-9_]+" value "${value}")
  endif()
  set(${variable} "${value}" PARENT_SCOPE)
endfunction()

# ingot_detect_processor(<variable> [<variable for SIMD>])
#
# Sets the first to the target that the compiler builds for, or to nothing. Sets the second to that
# target's simd_macro if such a build has its SIMD variants. It asks the compiler, because toolchain files spell
# CMAKE_SYSTEM_PROCESSOR in many ways.
function(ingot_detect_processor variable)
  set(probe "#if __ARM_ARCH == 6 && defined(__linux__) && defined(__clang__)\nclang_for_armv6\n#endif\n")
  ingot_list_targets(names)
  foreach(name IN LISTS names)
    ingot_target_field(detect ${name} detect)
    ingot_target_field(simd_condition ${name} simd_condition)
    if(NOT detect STREQUAL "")
      string(APPEND probe "#if ${detect}\ntarget \"${name}\"\n#endif\n")
    endif()
    if(NOT simd_condition STREQUAL "")
      string(APPEND probe "#if (${detect}) && !(${simd_condition})\nlacks_simd\n#endif\n")
    endif()
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/ingot_detect_processor.c)
  file(WRITE ${source} "${probe}")

  if(CMAKE_CXX_COMPILER)
    set(language CXX)
  else()
    set(language C)
  endif()
  separate_arguments(flags UNIX_COMMAND "${CMAKE_${language}_COMPILER_ARG1} ${CMAKE_${language}_FLAGS}")
  if(CMAKE_${language}_COMPILER_TARGET)
    list(APPEND flags --target=${CMAKE_${language}_COMPILER_TARGET})
  endif()
  get_directory_property(options COMPILE_OPTIONS)
  list(FILTER options INCLUDE REGEX "^-m")
  execute_process(COMMAND ${CMAKE_${language}_COMPILER} ${flags} ${options} -E -P -x c ${source}
                  OUTPUT_VARIABLE answers ERROR_QUIET)

  if(answers MATCHES "clang_for_armv6")
    message(WARNING "Clang cannot add Ingot's NEON kernels to a build for ARMv6, which is many times slower "
                    "without them. Use GCC, or -march=armv7-a -mfpu=neon.")
  endif()
  set(name "")
  if(answers MATCHES "target \"([^\"]+)")
    set(name ${CMAKE_MATCH_1})
  endif()
  set(${variable} "${name}" PARENT_SCOPE)
  if(ARGN)
    ingot_target_field(simd_macro "${name}" simd_macro)
    if(answers MATCHES "lacks_simd")
      set(simd_macro "")
    endif()
    set(${ARGN} "${simd_macro}" PARENT_SCOPE)
  endif()
endfunction()
