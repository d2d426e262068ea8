# The Vulkan backend's tests, and the rig that the kernel tests share with them.
find_file(INGOT_LAVAPIPE_MANIFEST NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
          PATHS /usr/share/vulkan/icd.d /usr/local/share/vulkan/icd.d)


add_library(ingot_vulkan_rig STATIC limits.cpp plan_builder.cpp rig.cpp)
target_compile_options(ingot_vulkan_rig PRIVATE -O0 ${no_coverage})
ingot_compile_by_folder(ingot_vulkan_rig)
set_target_properties(ingot_vulkan_rig PROPERTIES INGOT_IS_TEST ON)
target_compile_definitions(ingot_vulkan_rig PRIVATE
  INGOT_LAVAPIPE_MANIFEST="${INGOT_LAVAPIPE_MANIFEST}")
target_link_libraries(ingot_vulkan_rig PUBLIC
  ingot_compiler ingot_spirv ingot_vulkan ingot_doctest SPIRV-Tools-static ${CMAKE_DL_LIBS})

file(GLOB suites CONFIGURE_DEPENDS *_test.cpp)
ingot_add_test(vulkan_tests faults.cpp watchdog.cpp ${suites})
target_link_libraries(vulkan_tests PRIVATE ingot_vulkan_rig ingot_volk SPIRV-Tools-static)
target_link_options(vulkan_tests PRIVATE LINKER:--wrap=dlopen)
