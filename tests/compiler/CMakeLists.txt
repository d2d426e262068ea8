find_package(Protobuf REQUIRED)
find_package(ONNX CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# GCC 12 is wrong about its long strings.
set_source_files_properties(onnx_bags_test.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
ingot_add_test(compiler_tests ${sources})
target_link_libraries(compiler_tests PRIVATE ingot_compiler ingot_platform onnx onnx_proto)
target_compile_definitions(compiler_tests PRIVATE INGOT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
