# ingot::runtime is this folder together with base/, format/ and kernels/.
ingot_add_to_unit(fast arena.cpp threads.cpp c/basics.cpp c/kernels.cpp c/self_test.cpp)
ingot_add_to_unit(small bindings.cpp checks.cpp dma.cpp entry_points.cpp fingerprint.cpp lengths.cpp memory_type.cpp
                  plan.cpp plan_store.cpp pools.cpp probe.cpp real_values.cpp repeats.cpp runner.cpp self_test.cpp
                  signature.cpp slot_store.cpp test_input.cpp text.cpp verify.cpp
                  c/plan.cpp c/runner.cpp c/status.cpp c/store.cpp direct/self_test.cpp)

add_library(ingot_runtime STATIC)
ingot_compile_units(ingot_runtime)
add_library(ingot::runtime ALIAS ingot_runtime)
add_dependencies(ingot_runtime ingot_plan_schema ingot_kernel_schemas)
set_target_properties(ingot_runtime PROPERTIES OUTPUT_NAME ingot)
target_include_directories(ingot_runtime PUBLIC include ${PROJECT_SOURCE_DIR}/base/include
                           ${PROJECT_SOURCE_DIR}/kernels/include ${INGOT_GENERATED_DIR}/include)
target_compile_features(ingot_runtime PUBLIC cxx_std_20)
target_link_libraries(ingot_runtime PRIVATE ingot_device_flags)
# Firmware sets this option itself, because it drops a vector table that the linker script does not KEEP.
if(has_os)
  set(drop_unused_code -Wl,--gc-sections)
  if(APPLE)
    set(drop_unused_code -Wl,-dead_strip)
  endif()
  set(drop_unused_code ${drop_unused_code} PARENT_SCOPE)
endif()
target_link_options(ingot_runtime INTERFACE ${drop_unused_code})

if(INGOT_VULKAN)
  add_subdirectory(vulkan)
endif()
