# Components: `runtime` (libraries, headers, the CMake package and pkg-config's files), `tools` (the command
# and the boards' monitors) and `manual`.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(libraries ingot_runtime)
set(headers kernels/include/ runtime/include/ ${INGOT_GENERATED_DIR}/include/)
set(packages ingot)
if(INGOT_VULKAN)
  list(APPEND libraries ingot_vulkan ingot_volk)
  list(APPEND headers runtime/vulkan/include/)
  list(APPEND packages ingot-vulkan)
endif()
if(TARGET ingot_sodium)
  list(APPEND libraries ingot_sodium)
  install(FILES ${INGOT_SODIUM_DIR}/LICENSE TYPE DOC RENAME LICENSE.libsodium COMPONENT runtime)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(APPEND libraries ingot_platform)
  list(APPEND headers platform/linux/include/)
  list(APPEND packages ingot-platform)
  install(TARGETS ingot-monitor COMPONENT runtime)
endif()
install(TARGETS ${libraries} COMPONENT runtime)
install(DIRECTORY ${headers} TYPE INCLUDE COMPONENT runtime)
install(FILES LICENSE README.md CHANGELOG.md TYPE DOC COMPONENT manual)
install(DIRECTORY docs TYPE DOC COMPONENT manual)

# Every path in these files is relative, so the installation can move.
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/ingot)
configure_package_config_file(cmake/ingot-config.cmake.in ingot-config.cmake INSTALL_DESTINATION ${package}
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(ingot-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ingot-config.cmake ${PROJECT_BINARY_DIR}/ingot-config-version.cmake
        DESTINATION ${package} COMPONENT runtime)
install(FILES cmake/add_model.cmake cmake/add_public_key.cmake DESTINATION ${package}/cmake COMPONENT runtime)
install(FILES toolchains/targets.cmake toolchains/targets.json DESTINATION ${package}/toolchains COMPONENT runtime)

set(needs_ingot "Libs: -L\${libdir} -lingot -lm ${drop_unused_code}")
set(needs_ingot-vulkan "Requires: ingot\nLibs: -L\${libdir} -lingot_vulkan -lingot_volk -lstdc++ -ldl")
set(needs_ingot-platform "Requires: ingot\nLibs: -L\${libdir} -lingot_platform -lstdc++ -pthread")
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name IN LISTS packages)
  set(needs ${needs_${name}})
  configure_file(cmake/ingot.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT runtime)
endforeach()

if(NOT INGOT_HOST_TOOLS)
  return()
endif()
install(TARGETS ingot COMPONENT tools)
# The host build of a custom operator needs only this header.
install(FILES kernels/include/ingot/operator.h DESTINATION include/ingot COMPONENT tools)
include(cmake/monitors.cmake)
