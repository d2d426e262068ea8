# ingot_add_model(<target> MODEL <file>... [NAME <identifier>] [TARGET <ingot target>]
#                 [KERNELS <set>...] [OPTIONS <argument of ingot compile>...] [DEPENDS <file>...])
#
# Compiles the model when <target> is built, and gives that the header "<identifier>.h" with the
# plan, its sizes and its kernel table. Several models become entry points. NAME defaults to the
# first model's, and TARGET to the processor that is built for. It needs a host `ingot`:
# INGOT_COMMAND, or one on the PATH. Failing those, a source tree builds one.

include(${CMAKE_CURRENT_LIST_DIR}/../toolchains/targets.cmake)

# Sets `command` to the program, and `command_target` to what builds it.
function(ingot_find_command)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH source)
  if(TARGET ingot)
    set(command ingot PARENT_SCOPE)
    return()
  endif()
  find_program(INGOT_COMMAND ingot HINTS ${source}/build/release/bin NO_CMAKE_FIND_ROOT_PATH)
  if(INGOT_COMMAND)
    set(command ${INGOT_COMMAND} PARENT_SCOPE)
    return()
  elseif(NOT EXISTS ${source}/compiler/CMakeLists.txt)
    message(FATAL_ERROR "ingot_add_model needs a host ingot; put one on the PATH, or set INGOT_COMMAND")
  endif()
  set(folder ${CMAKE_BINARY_DIR}/ingot-host)
  if(NOT TARGET ingot_host)
    message(STATUS "There is no ingot on the PATH, so the build makes one. That takes minutes.")
    include(ExternalProject)
    # An SDK's environment names its cross compiler.
    set(native ${CMAKE_COMMAND} -E env --unset=CC --unset=CXX --unset=CFLAGS --unset=CXXFLAGS --unset=LDFLAGS
               --unset=CMAKE_TOOLCHAIN_FILE ${CMAKE_COMMAND})
    ExternalProject_Add(ingot_host SOURCE_DIR ${source} BINARY_DIR ${folder}
      CONFIGURE_COMMAND ${native} -S ${source} -B ${folder} -G ${CMAKE_GENERATOR}
      BUILD_COMMAND ${native} --build ${folder} --target ingot
      BUILD_BYPRODUCTS ${folder}/bin/ingot INSTALL_COMMAND "" USES_TERMINAL_BUILD ON)
  endif()
  set(command ${folder}/bin/ingot PARENT_SCOPE)
  set(command_target ingot_host PARENT_SCOPE)
endfunction()

function(ingot_add_model target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;TARGET" "MODEL;KERNELS;OPTIONS;DEPENDS")
  if(NOT arg_MODEL OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ingot_add_model needs a target and then MODEL <file>; it got: ${ARGV}")
  endif()
  ingot_find_command()

  set(models)
  foreach(model IN LISTS arg_MODEL)
    cmake_path(ABSOLUTE_PATH model)
    list(APPEND models ${model})
  endforeach()
  if(NOT arg_NAME)
    list(GET models 0 first)
    cmake_path(GET first STEM LAST_ONLY stem)
    string(MAKE_C_IDENTIFIER ${stem} arg_NAME)
  endif()
  if(NOT arg_TARGET)
    ingot_detect_processor(arg_TARGET)
  endif()
  if(NOT arg_TARGET)
    message(FATAL_ERROR "ingot_add_model cannot tell the processor from the compiler's flags; give it TARGET")
  endif()
  list(TRANSFORM arg_KERNELS PREPEND --kernels=)

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_models)
  set(plan ${folder}/${arg_NAME}.plan)
  set(header ${folder}/${arg_NAME}.h)
  add_custom_command(OUTPUT ${header} ${plan}
    COMMAND ${command} compile ${models} -o ${plan} --target ${arg_TARGET} ${arg_OPTIONS}
    COMMAND ${command} header ${plan} -o ${header} --name ${arg_NAME} --embed ${arg_KERNELS}
    DEPENDS ${command} ${command_target} ${models} ${arg_DEPENDS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Compiling ${arg_NAME} for ${arg_TARGET}" VERBATIM)
  target_sources(${target} PRIVATE ${header})
  target_include_directories(${target} PRIVATE ${folder})
  target_link_libraries(${target} PRIVATE ingot::runtime)
endfunction()
