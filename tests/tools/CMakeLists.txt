# The tests of the command's parts.
ingot_add_test(tools_tests child_test.cpp compare_test.cpp csv_test.cpp desktop_test.cpp exact_math_test.cpp npy_test.cpp
               print_test.cpp ${PROJECT_SOURCE_DIR}/tools/device/desktop/board.cpp)
target_link_libraries(tools_tests PRIVATE ingot_tools ingot_platform)
