# The kernels' tests.
file(GLOB suites CONFIGURE_DEPENDS *_test.cpp)
ingot_add_test(kernel_tests guarded_linux.cpp harness.cpp ${suites})
target_link_libraries(kernel_tests PRIVATE ingot_catalog)
if(NOT is_sanitized)
  # The reference results take long under an emulator. GCC 12 is wrong about strings at this level.
  ingot_set_folder_options(kernel_tests FOLDERS kernels OPTIONS -O1 -Wno-array-bounds)
endif()

if(INGOT_HOST_TOOLS AND INGOT_VULKAN)
  target_sources(kernel_tests PRIVATE record.cpp shaders.cpp)
  target_compile_definitions(kernel_tests PRIVATE INGOT_TEST_SHADERS)
  target_link_libraries(kernel_tests PRIVATE ingot_vulkan_rig)
endif()

# A CPU from before AVX shows that no wider instruction has leaked into the baseline code.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME kernel_tests_on_core2 COMMAND qemu-x86_64 -cpu core2duo $<TARGET_FILE:kernel_tests>)
  set_tests_properties(kernel_tests_on_core2 PROPERTIES ENVIRONMENT INGOT_TEST_CPU_ONLY=1 LABELS not_under_sanitizers)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND CMAKE_CROSSCOMPILING)
  # The emulator's own CPU has the dot-product and matrix instructions, and this one has not.
  add_test(NAME kernel_tests_on_a53 COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} -cpu cortex-a53 $<TARGET_FILE:kernel_tests>)
endif()
