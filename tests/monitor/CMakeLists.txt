# The monitor's tests.
if(TARGET ingot::sodium)
  set(signed_test signed_monitor_test.cpp)
endif()
ingot_add_test(monitor_tests frame_test.cpp monitor_test.cpp placement_test.cpp ${signed_test})
target_link_libraries(monitor_tests PRIVATE ingot_monitor ingot_writer $<TARGET_NAME_IF_EXISTS:ingot_sodium>)

add_test(NAME monitor_has_no_heap COMMAND ${CMAKE_NM} --demangle $<TARGET_FILE:ingot-monitor>)
set_tests_properties(monitor_has_no_heap PROPERTIES LABELS not_under_sanitizers FAIL_REGULAR_EXPRESSION
  " (malloc|calloc|realloc|aligned_alloc|posix_memalign|operator new|__cxa_throw|_GLOBAL__sub_I)")
