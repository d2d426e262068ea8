ingot_add_test(runtime_tests frozen_test.cpp plan_test.cpp runner_test.cpp sample.cpp store_test.cpp
               ../frozen/v1/interface.cpp ${PROJECT_SOURCE_DIR}/compiler/emit/serialize.cpp)
target_link_libraries(runtime_tests PRIVATE ingot_platform)

if(INGOT_HOST_TOOLS)
  add_test(NAME schemas_only_grow COMMAND ${PROJECT_SOURCE_DIR}/tests/frozen/conform.sh)

  ingot_add_test(no_heap_tests no_heap_test.cpp)
  target_link_libraries(no_heap_tests PRIVATE ingot_compiler)
  set_tests_properties(no_heap_tests PROPERTIES LABELS not_under_sanitizers)

  # .ci/run gives it the plans of the corpus.
  add_executable(fault_sweep fault_sweep.cpp)
  target_link_libraries(fault_sweep PRIVATE ingot_compiler)
endif()

add_executable(races races.cpp)
target_link_libraries(races PRIVATE ingot_flags ingot_platform)
