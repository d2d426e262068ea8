# The command from end to end. Python is looked for when the tests run, so a build does not need it.
include(../signed_monitor.cmake)
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
list(TRANSFORM suites REPLACE "_test.py$" "")
foreach(suite IN LISTS suites)
  add_test(NAME command_${suite} COMMAND python3 -B -m unittest -v ${suite}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(command_${suite} PROPERTIES ENVIRONMENT INGOT=$<TARGET_FILE:ingot>)
endforeach()
