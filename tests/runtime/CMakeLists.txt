# The runtime's tests.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^arm")
  set(isa_test isa_test.cpp)
endif()
if(TARGET ingot::sodium)
  set(signed_test signed_store_test.cpp)
endif()
ingot_add_test(runtime_tests ${signed_test}
               frozen_test.cpp ${isa_test} plan_test.cpp real_values_test.cpp runner_test.cpp sample.cpp
               store_test.cpp ../frozen/v1/interface.cpp)
target_link_libraries(runtime_tests PRIVATE ingot_platform ingot_writer $<TARGET_NAME_IF_EXISTS:ingot_sodium>)

if(INGOT_HOST_TOOLS)
  add_test(NAME schemas_only_grow COMMAND ${PROJECT_SOURCE_DIR}/tests/frozen/conform.sh)

  ingot_add_test(no_heap_tests no_heap_test.cpp)
  target_link_libraries(no_heap_tests PRIVATE ingot_compiler)
  set_tests_properties(no_heap_tests.no_heap PROPERTIES LABELS not_under_sanitizers)

  # .ci/run gives it the plans of the corpus.
  add_executable(fault_sweep fault_sweep.cpp)
  target_link_libraries(fault_sweep PRIVATE ingot_compiler)
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "armv7" AND CMAKE_CROSSCOMPILING)
  add_test(NAME runtime_tests_without_neon COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} -cpu cortex-a9,neon=off
           $<TARGET_FILE:runtime_tests> --source-file=*/isa_test.cpp,*/runner_test.cpp)
  add_test(NAME armv6_toolchain_builds_neon
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${CMAKE_CURRENT_BINARY_DIR}/armv6
            -DOBJDUMP=${CMAKE_OBJDUMP} -P ${CMAKE_CURRENT_SOURCE_DIR}/armv6.cmake)
endif()
if(TARGET ingot_old_glibc)
  add_test(NAME monitor_starts_on_old_glibc
    COMMAND ${CMAKE_COMMAND} -DREADELF=${CMAKE_READELF} -DPROGRAM=$<TARGET_FILE:ingot-monitor>
            -P ${CMAKE_CURRENT_SOURCE_DIR}/old_glibc.cmake)
endif()

add_executable(races races.cpp)
target_link_libraries(races PRIVATE ingot_flags ingot_platform)
