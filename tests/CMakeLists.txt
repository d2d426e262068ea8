add_library(ingot_test_main OBJECT main.cpp)
add_library(ingot_doctest INTERFACE)
ingot_borrow_headers(ingot_doctest ${INGOT_DOCTEST_DIR} doctest)
target_link_libraries(ingot_test_main PUBLIC ingot_doctest ingot_flags ingot_runtime)
# Tests compile faster with less optimisation, and the code under test is in the libraries.
target_compile_options(ingot_test_main PUBLIC -O1 -Wno-array-bounds)  # GCC 12 is wrong about strings there.
target_compile_definitions(ingot_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# A doctest program `name` from the sources that follow, run under the emulator in a cross build.
# The suites whose files match APART are a second test, which can run beside the first.
function(ingot_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "APART" "")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  add_dependencies(${name} ingot_plan_schema ingot_kernel_schemas)
  target_link_libraries(${name} PRIVATE ingot_test_main)
  set_target_properties(${name} PROPERTIES INGOT_IS_TEST ON)
  list(LENGTH arg_UNPARSED_ARGUMENTS count)
  if(count GREATER 4)
    ingot_precompile(${name} <random> <doctest/doctest.h>)
  endif()
  if(arg_APART)
    add_test(NAME ${name} COMMAND ${name} --source-file-exclude=${arg_APART})
    add_test(NAME ${name}_apart COMMAND ${name} --source-file=${arg_APART})
  else()
    add_test(NAME ${name} COMMAND ${name})
  endif()
endfunction()

add_subdirectory(kernels)
add_subdirectory(runtime)

if(INGOT_HOST_TOOLS AND INGOT_VULKAN)
  add_subdirectory(vulkan)
endif()
add_subdirectory(monitor)
if(INGOT_HOST_TOOLS)
  add_subdirectory(compiler)
  add_subdirectory(cli)
endif()
