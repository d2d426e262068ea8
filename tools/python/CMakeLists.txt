# The Python module's native part.
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED NO_CMAKE_FIND_ROOT_PATH)

# The package is laid out as a prefix, so that the module finds the monitors as the command does.
nanobind_add_module(_core NB_STATIC NB_SUPPRESS_WARNINGS core.cpp)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(_core PRIVATE ingot_tools)
target_link_options(_core PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set(package ${PROJECT_BINARY_DIR}/python/ingot)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package}/bin)
install(TARGETS _core DESTINATION bin COMPONENT python EXCLUDE_FROM_ALL)

# nanobind can keep to the stable ABI only from Python 3.12 on. So a wheel for every Python has this second
# module, and Python 3.11 prefers the first by its name.
set(INGOT_STABLE_ABI_HEADERS "" CACHE PATH "Also build a module for all later Pythons, with these headers of 3.12")
if(INGOT_STABLE_ABI_HEADERS)
  add_library(_core_abi3 MODULE core.cpp ${NB_DIR}/src/nb_combined.cpp)
  target_include_directories(_core_abi3 SYSTEM PRIVATE ${INGOT_STABLE_ABI_HEADERS} ${NB_DIR}/include
                             ${NB_DIR}/ext/robin_map/include)
  target_compile_definitions(_core_abi3 PRIVATE Py_LIMITED_API=0x030C0000 NB_COMPACT_ASSERTIONS)
  target_compile_options(_core_abi3 PRIVATE -Os -fno-strict-aliasing -w)
  target_link_libraries(_core_abi3 PRIVATE ingot_tools)
  target_link_options(_core_abi3 PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(_core_abi3 PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so)
  install(TARGETS _core_abi3 DESTINATION bin COMPONENT python EXCLUDE_FROM_ALL)
endif()

# With PYTHONPATH=BUILD/python, it works from the build folder.
file(MAKE_DIRECTORY ${package}/bin)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ingot ingot/*.py)
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ingot/${file} ${package}/${file} SYMBOLIC)
endforeach()
