# Tests of the runtime that need a Cortex-M's own registers. These two boards have the two kinds of MPU.
if(NOT INGOT_BOARD MATCHES "^(mps2-an386|mps3-an547)$" OR NOT INGOT_COMMAND)
  return()
endif()

add_executable(memory_type_test memory_type_test.cpp)
ingot_add_model(memory_type_test MODEL ${PROJECT_SOURCE_DIR}/examples/digits/digits.tflite OPTIONS --external-io)
target_link_libraries(memory_type_test PRIVATE ingot::platform ingot_flags)
add_test(NAME memory_type_test COMMAND qemu-system-arm -M ${INGOT_BOARD} -display none -monitor none -serial stdio
         -semihosting-config enable=on,target=native,userspace=on -kernel $<TARGET_FILE:memory_type_test>)
set_tests_properties(memory_type_test PROPERTIES TIMEOUT 60)
