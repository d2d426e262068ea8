# The tests of the command's parts.
ingot_add_test(tools_tests child_test.cpp compare_test.cpp csv_test.cpp npy_test.cpp print_test.cpp)
target_link_libraries(tools_tests PRIVATE ingot_tools)
