# The tests of a bare-metal board's firmware, and the kernel tests on that board.
if(NOT INGOT_BOARD)
  return()
endif()

include(../signed_monitor.cmake)
add_test(NAME ingot-monitor_checks_no_signature COMMAND ${CMAKE_NM} --demangle $<TARGET_FILE:ingot-monitor>)
set_tests_properties(ingot-monitor_checks_no_signature PROPERTIES FAIL_REGULAR_EXPRESSION "check_trailer|25519|sha512")

foreach(firmware IN ITEMS ingot-monitor read_digit int8_monitor biquad_monitor signed-monitor)
  add_test(NAME ${firmware}_has_no_heap COMMAND ${CMAKE_NM} --demangle ${PROJECT_BINARY_DIR}/bin/${firmware})
  set_tests_properties(${firmware}_has_no_heap PROPERTIES FAIL_REGULAR_EXPRESSION
    " (_?(malloc|calloc|realloc|sbrk)(_r)?\n|operator new|__cxa_throw|_GLOBAL__sub_I)")
endforeach()

add_test(NAME stack_is_bounded
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/stack_bound.py ${CMAKE_OBJDUMP} $<TARGET_FILE:ingot-monitor>
          $<TARGET_FILE:ingot_runtime> ${PROJECT_SOURCE_DIR}/docs/boards.md)

# For tests/cli/start_up_test.py. Their own port and memory.ld are found before the board's.
if(INGOT_BOARD STREQUAL "mps2-an386")
  foreach(firmware IN ITEMS ecc_monitor ecc_flag_monitor)
    add_executable(${firmware} ecc/main.cpp ecc/port.cpp)
    target_link_options(${firmware} BEFORE PRIVATE -L${CMAKE_CURRENT_SOURCE_DIR}/ecc)
    target_link_libraries(${firmware} PRIVATE ingot::monitor ingot_device_flags)
    set_property(TARGET ${firmware} PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/ecc/memory.ld)
  endforeach()
  target_compile_definitions(ecc_flag_monitor PRIVATE READS_A_FLAG)
endif()

# The boards with room for the kernel tests, and where that is. The micro:bit has none, so its Cortex-M0
# code runs on the Cortex-M4's board.
set(machine ${INGOT_BOARD})
if(INGOT_BOARD MATCHES "mps2-an386|microbit")
  set(machine mps2-an386)
  set(address 0x10000)
elseif(INGOT_BOARD STREQUAL "mps3-an547")
  set(address 0x21000000)
else()
  return()
endif()
set(sources coded_test.cpp conv_test.cpp copy_test.cpp fft_test.cpp forest_test.cpp int16_test.cpp lines_test.cpp
            matmul_test.cpp mcu_test.cpp pool_test.cpp quantized_test.cpp spectrum_test.cpp
            guarded_cortex_m.cpp harness.cpp ../main.cpp)
list(TRANSFORM sources PREPEND ../kernels/)
add_executable(kernel_tests ${sources})
add_dependencies(kernel_tests ingot_plan_schema ingot_kernel_schemas)
set_target_properties(kernel_tests PROPERTIES INGOT_IS_TEST ON CXX_EXTENSIONS ON)
ingot_compile_by_folder(kernel_tests)
add_library(ingot_doctest INTERFACE)
ingot_borrow_headers(ingot_doctest ${INGOT_DOCTEST_DIR} doctest)
set(settings NO_EXCEPTIONS_BUT_WITH_ALL_ASSERTS NO_POSIX_SIGNALS NO_MULTITHREADING COLORS_NONE SUPER_FAST_ASSERTS)
list(TRANSFORM settings PREPEND DOCTEST_CONFIG_)
target_compile_definitions(kernel_tests PRIVATE ${settings} INGOT_TEST_SEEDS=60)
# With Helium, binutils 2.40 refuses a conditional conversion to double.
target_compile_options(kernel_tests PRIVATE -O1 -fno-if-conversion -fno-if-conversion2)
target_link_libraries(kernel_tests PRIVATE ingot_doctest ingot_flags ingot_runtime)
target_link_options(kernel_tests PRIVATE --specs=rdimon.specs
                    LINKER:-Ttext-segment=${address},--section-start=.vectors=0)
add_test(NAME kernel_tests COMMAND qemu-system-arm -M ${machine} -display none -monitor none -serial null
         -semihosting-config enable=on,target=native -kernel $<TARGET_FILE:kernel_tests>)
set_tests_properties(kernel_tests PROPERTIES PASS_REGULAR_EXPRESSION "Status: SUCCESS!" TIMEOUT 900)
