# The example programs, and the tests that run them.
if(INGOT_BOARD)
  find_program(INGOT_COMMAND ingot HINTS ${PROJECT_SOURCE_DIR}/build/release/bin NO_CMAKE_FIND_ROOT_PATH)
endif()
if(INGOT_BOARD AND INGOT_COMMAND)
  add_executable(read_digit digits/read_digit.cpp)
  ingot_add_model(read_digit MODEL digits/digits.tflite OPTIONS --test-data digits/data)
  target_link_libraries(read_digit PRIVATE ingot::platform ingot_flags)

  add_executable(int8_monitor digits/int8_monitor.cpp)
  ingot_add_model(int8_monitor MODEL digits/digits.tflite KERNELS int8)
  target_link_libraries(int8_monitor PRIVATE ingot::monitor ingot_flags)

  add_executable(biquad_monitor biquad/biquad_monitor.cpp biquad/biquad_operator.c)
  ingot_add_model(biquad_monitor MODEL biquad/meter.onnx DEPENDS biquad/biquad.json
                  OPTIONS --operators biquad/biquad.json --no-self-test)
  target_link_libraries(biquad_monitor PRIVATE ingot::monitor ingot_flags)
elseif(INGOT_BOARD)
  message(WARNING "The bare-metal examples are not built, because there is no host ingot yet")
elseif(has_os)
  add_executable(rank ranking/rank.cpp)
  target_link_libraries(rank PRIVATE ingot::runtime ingot_flags)
endif()

if(INGOT_HOST_TOOLS)
  add_test(NAME compile_ranking_example COMMAND ingot compile ${CMAKE_CURRENT_SOURCE_DIR}/ranking/ranking.onnx
           --test-data ${CMAKE_CURRENT_SOURCE_DIR}/ranking/data -o ranking.plan)
  add_test(NAME run_ranking_example COMMAND rank ranking.plan)
  set_tests_properties(compile_ranking_example PROPERTIES FIXTURES_SETUP ranking_plan)
  set_tests_properties(run_ranking_example PROPERTIES FIXTURES_REQUIRED ranking_plan
    PASS_REGULAR_EXPRESSION "^patient 0:  2.87\npatient 2:  2.14\npatient 3:  1.85\n")

  add_executable(listen knock/listen.cpp)
  ingot_add_model(listen MODEL knock/knock.onnx OPTIONS --state next_memory=memory --test-data knock/data)
  target_link_libraries(listen PRIVATE ingot_flags)
  add_test(NAME run_knock_example COMMAND listen)
  set_tests_properties(run_knock_example PROPERTIES
    PASS_REGULAR_EXPRESSION "\n      \\^           \n[.#]+\n                 \\^\n$")
endif()
