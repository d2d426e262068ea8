# The module, and those tests of the command that want NumPy or a peer.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
list(TRANSFORM suites REPLACE "_test.py$" "")
foreach(suite IN LISTS suites)
  add_test(NAME python_${suite} COMMAND ${Python_EXECUTABLE} -B -m unittest -v ${suite}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python_${suite} PROPERTIES ENVIRONMENT
    "INGOT=$<TARGET_FILE:ingot>;INGOT_MONITORS=${PROJECT_BINARY_DIR}/..;PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
set_tests_properties(python_export PROPERTIES COST 100)  # It is long, so it starts first.
