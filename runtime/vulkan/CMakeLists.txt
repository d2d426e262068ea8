# ingot::vulkan, the backend that runs steps as shaders.
add_library(ingot_volk_headers INTERFACE)
ingot_borrow_headers(ingot_volk_headers ${INGOT_VULKAN_DIR} vulkan)
ingot_borrow_headers(ingot_volk_headers ${INGOT_VULKAN_DIR} vk_video)
ingot_borrow_headers(ingot_volk_headers ${INGOT_VOLK_DIR} volk.h)

# A library of its own, so that an application that already has volk keeps its copy.
add_library(ingot_volk STATIC ${INGOT_VOLK_DIR}/volk.c)
target_link_libraries(ingot_volk PUBLIC ingot_volk_headers ${CMAKE_DL_LIBS})
# volk's function pointers have the loader's own names, and must not be exported in their place.
set_target_properties(ingot_volk PROPERTIES C_VISIBILITY_PRESET hidden EXPORT_COMPILE_COMMANDS OFF)

add_library(ingot_vulkan STATIC
  backend.cpp buffer.cpp c_api.cpp choice.cpp counting.cpp device.cpp executor.cpp pipeline_cache.cpp pool.cpp
  program.cpp queue.cpp receipts.cpp schedule.cpp stopwatch.cpp)
ingot_compile_by_folder(ingot_vulkan)
add_library(ingot::vulkan ALIAS ingot_vulkan)
add_dependencies(ingot_vulkan ingot_plan_schema)
target_include_directories(ingot_vulkan PUBLIC include)
target_link_libraries(ingot_vulkan PUBLIC ingot_runtime PRIVATE ingot_volk ingot_device_flags)
