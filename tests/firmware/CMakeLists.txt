if(NOT INGOT_BOARD)
  return()
endif()

foreach(firmware IN ITEMS ingot-monitor read_digit int8_monitor)
  add_test(NAME ${firmware}_has_no_heap COMMAND ${CMAKE_NM} --demangle ${PROJECT_BINARY_DIR}/bin/${firmware})
  set_tests_properties(${firmware}_has_no_heap PROPERTIES FAIL_REGULAR_EXPRESSION
    " (_?(malloc|calloc|realloc|sbrk)(_r)?\n|operator new|__cxa_throw|_GLOBAL__sub_I)")
endforeach()

add_test(NAME stack_is_bounded
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/stack_bound.py ${CMAKE_OBJDUMP} $<TARGET_FILE:ingot-monitor>
          ${PROJECT_SOURCE_DIR}/docs/boards.md)
