# ingot_add_model(<target> MODEL <file> [NAME <identifier>] [TARGET <ingot target>]
#                 [KERNELS <set>...] [OPTIONS <argument of ingot compile>...] [DEPENDS <file>...])
#
# Compiles the model when <target> is built, and gives that the header "<identifier>.h" with the
# plan, its sizes and its kernel table. NAME defaults to the model's, and TARGET to the processor
# that is built for. A cross build needs a host `ingot` on the PATH or in INGOT_COMMAND.

if(NOT INGOT_HOST_TOOLS)
  find_program(INGOT_COMMAND ingot HINTS ${PROJECT_SOURCE_DIR}/build/release/bin NO_CMAKE_FIND_ROOT_PATH)
endif()

function(ingot_add_model target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MODEL;NAME;TARGET" "KERNELS;OPTIONS;DEPENDS")
  if(NOT arg_MODEL OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ingot_add_model needs a target and then MODEL <file>; it got: ${ARGV}")
  endif()
  if(TARGET ingot)
    set(command ingot)
  elseif(INGOT_COMMAND)
    set(command ${INGOT_COMMAND})
  else()
    message(FATAL_ERROR "ingot_add_model needs a host ingot; put one on the PATH, or set INGOT_COMMAND")
  endif()

  cmake_path(ABSOLUTE_PATH arg_MODEL)
  if(NOT arg_NAME)
    cmake_path(GET arg_MODEL STEM LAST_ONLY stem)
    string(MAKE_C_IDENTIFIER ${stem} arg_NAME)
  endif()
  if(arg_TARGET)
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(cortex-m(0|3|4|7|33|55)|aarch64|armv7)$")
    set(arg_TARGET ${CMAKE_SYSTEM_PROCESSOR})
  elseif(CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "ingot_add_model does not know '${CMAKE_SYSTEM_PROCESSOR}'; give it TARGET")
  else()
    set(arg_TARGET host)
  endif()
  list(TRANSFORM arg_KERNELS PREPEND --kernels=)

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_models)
  set(plan ${folder}/${arg_NAME}.plan)
  set(header ${folder}/${arg_NAME}.h)
  add_custom_command(OUTPUT ${header} ${plan}
    COMMAND ${command} compile ${arg_MODEL} -o ${plan} --target ${arg_TARGET} ${arg_OPTIONS}
    COMMAND ${command} header ${plan} -o ${header} --name ${arg_NAME} --embed ${arg_KERNELS}
    DEPENDS ${command} ${arg_MODEL} ${arg_DEPENDS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Compiling ${arg_NAME} for ${arg_TARGET}" VERBATIM)
  target_sources(${target} PRIVATE ${header})
  target_include_directories(${target} PRIVATE ${folder})
  target_link_libraries(${target} PRIVATE ingot::runtime)
endfunction()
