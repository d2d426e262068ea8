# The guarded tests of the kernels that have loops of their own on RISC-V, and a test of its start-up code.
if(NOT INGOT_BOARD STREQUAL "virt-rv32")
  return()
endif()

set(sources conv_test.cpp matmul_test.cpp mcu_test.cpp pool_test.cpp quantized_test.cpp harness.cpp)
list(TRANSFORM sources PREPEND ../kernels/)
add_executable(kernel_tests ${sources} guarded.cpp main.cpp)
add_dependencies(kernel_tests ingot_plan_schema ingot_kernel_schemas)
set_target_properties(kernel_tests PROPERTIES INGOT_IS_TEST ON CXX_EXTENSIONS ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(kernel_tests PRIVATE .)
target_compile_definitions(kernel_tests PRIVATE INGOT_TEST_SEEDS=60)
target_compile_options(kernel_tests PRIVATE -O1 -Wno-subobject-linkage -Wno-mismatched-new-delete)
target_link_libraries(kernel_tests PRIVATE ingot_flags ingot_runtime)
ingot_target_field(link_flags riscv32 link_flags)
target_link_options(kernel_tests PRIVATE "SHELL:${link_flags}" LINKER:--defsym=__stack_size=64K)
set(plug_in ${CMAKE_CURRENT_BINARY_DIR}/trap_unaligned.so)
add_custom_command(OUTPUT ${plug_in} DEPENDS trap_unaligned.c VERBATIM
  COMMAND cc -O2 -Wall -Werror -shared -fPIC ${CMAKE_CURRENT_SOURCE_DIR}/trap_unaligned.c -o ${plug_in})
target_sources(kernel_tests PRIVATE ${plug_in})
add_test(NAME kernel_tests COMMAND qemu-system-riscv32 -M virt -bios none -display none -monitor none -serial null
         -semihosting-config enable=on -plugin ${plug_in} -kernel $<TARGET_FILE:kernel_tests>)
set_tests_properties(kernel_tests PROPERTIES PASS_REGULAR_EXPRESSION "Status: SUCCESS!" TIMEOUT 900)

add_executable(start_up_test start_up_test.cpp)
target_link_libraries(start_up_test PRIVATE ingot::platform ingot_flags)
add_test(NAME start_up_test COMMAND qemu-system-riscv32 -M virt -bios none -display none -monitor none -serial stdio
         -kernel $<TARGET_FILE:start_up_test>)
set_tests_properties(start_up_test PROPERTIES TIMEOUT 60
  PASS_REGULAR_EXPRESSION "The processor faulted, and restarts.[\r\n]+started over")
