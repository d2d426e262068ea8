# The compiler's tests.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
ingot_add_test(compiler_tests ${sources})
target_link_libraries(compiler_tests PRIVATE ingot_compiler ingot_platform onnx onnx_proto)
