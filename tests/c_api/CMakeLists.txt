# The test of the C API, which is built as C99.
add_executable(c_api_test c_api_test.c)
set_target_properties(c_api_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF INGOT_IS_TEST ON)
set(examples ${PROJECT_SOURCE_DIR}/examples)
ingot_add_model(c_api_test MODEL ${examples}/digits/digits.tflite OPTIONS --vulkan --meta version=7)
ingot_add_model(c_api_test MODEL ${examples}/ranking/ranking.onnx OPTIONS --external-io)
target_link_libraries(c_api_test PRIVATE ingot::platform ingot_flags)
add_test(NAME c_api_test COMMAND c_api_test)
