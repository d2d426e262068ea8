# The compiler, as a library for the command, the Python module and the tests.
ingot_add_schemas(ingot_tflite_schema FOREIGN compiler/import/tflite/tflite.fbs)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/emit/spirv/")
add_library(ingot_compiler STATIC ${sources})
add_dependencies(ingot_compiler ingot_plan_schema ingot_kernel_schemas ingot_outline_schema ingot_tflite_schema)
target_link_libraries(ingot_compiler PUBLIC ingot_host_base ingot_catalog ingot_writer)
# FlexBuffers would otherwise need the FlatBuffers library, only to parse numbers in strings.
target_compile_definitions(ingot_compiler PRIVATE FLATBUFFERS_LOCALE_INDEPENDENT=0)
ingot_compile_by_folder(ingot_compiler)
ingot_precompile_for_host(ingot_compiler)
if(is_sanitized)
  target_compile_options(ingot_compiler PRIVATE -O0)
  ingot_set_folder_options(ingot_compiler FOLDERS memory plan program quantize self_test OPTIONS -O1 ${no_coverage})
  ingot_set_folder_options(ingot_compiler FOLDERS ir OPTIONS -O1)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  # These are much code that runs once.
  ingot_set_folder_options(ingot_compiler FOLDERS compiler import audio onnx tflite ops passes OPTIONS -O1)
  ingot_set_folder_options(ingot_compiler FOLDERS custom OPTIONS -O0)
  # These loops visit every element of several runs.
  ingot_set_folder_options(ingot_compiler FOLDERS quantize self_test OPTIONS -ftree-vectorize)
endif()

add_subdirectory(emit/spirv)
target_link_libraries(ingot_compiler PRIVATE ingot_spirv)
