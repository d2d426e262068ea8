find_package(Threads REQUIRED)
find_package(Protobuf REQUIRED)  # ONNX's package needs it first.
find_package(ONNX CONFIG REQUIRED)

ingot_add_schemas(ingot_tflite_schema FOREIGN compiler/import/tflite/tflite.fbs)


file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/emit/spirv/")
add_library(ingot_compiler STATIC ${sources})
add_dependencies(ingot_compiler ingot_plan_schema ingot_kernel_schemas ingot_outline_schema ingot_tflite_schema)
target_link_libraries(ingot_compiler PUBLIC ingot_host_base ingot_catalog ingot_writer PRIVATE onnx_proto Threads::Threads)
ingot_compile_by_folder(ingot_compiler)
ingot_precompile_for_host(ingot_compiler)
# The importers are much code that runs once.
foreach(folder IN ITEMS import onnx tflite)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/ingot_compiler.dir/Unity/unity_${folder}_cxx.cxx
                              PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-O1>)
endforeach()

# The self-test's loops visit every element of several runs.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/ingot_compiler.dir/Unity/unity_self_test_cxx.cxx
                            PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-ftree-vectorize>)

add_subdirectory(emit/spirv)
target_link_libraries(ingot_compiler PRIVATE ingot_spirv)
