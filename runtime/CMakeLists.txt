ingot_add_schemas(ingot_plan_schema runtime/plan.fbs)

get_property(kernel_objects GLOBAL PROPERTY INGOT_KERNEL_OBJECTS)
add_library(ingot_runtime STATIC
  arena.cpp bindings.cpp crc32.cpp crc32_instructions.cpp fingerprint.cpp header.cpp memory_type.cpp
  plan.cpp plan_store.cpp probe.cpp runner.cpp self_test.cpp
  slot_store.cpp test_input.cpp text.cpp threads.cpp verify.cpp
  c/basics.cpp c/kernels.cpp c/plan.cpp c/runner.cpp c/self_test.cpp c/store.cpp ${kernel_objects})
ingot_favour_size(c/plan.cpp c/runner.cpp bindings.cpp fingerprint.cpp memory_type.cpp plan.cpp probe.cpp
                  runner.cpp self_test.cpp test_input.cpp text.cpp verify.cpp)
ingot_precompile(ingot_runtime ingot_kernels)
if(processor STREQUAL "aarch64")
  # Else its one atomic is a call into a library that has a static constructor.
  set_source_files_properties(threads.cpp PROPERTIES COMPILE_OPTIONS -mno-outline-atomics SKIP_PRECOMPILE_HEADERS ON)
endif()
add_library(ingot::runtime ALIAS ingot_runtime)
add_dependencies(ingot_runtime ingot_plan_schema ingot_kernel_schemas)
set_target_properties(ingot_runtime PROPERTIES OUTPUT_NAME ingot)
target_include_directories(ingot_runtime PUBLIC include)
target_compile_features(ingot_runtime PUBLIC cxx_std_20)
target_link_libraries(ingot_runtime PUBLIC ingot_kernel_headers PRIVATE ingot_device_flags)

if(INGOT_VULKAN)
  add_subdirectory(vulkan)
endif()
