# The Python module's native part.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The package is laid out as a prefix, so that the module finds the monitors as the command does.
nanobind_add_module(_core NB_STATIC NB_SUPPRESS_WARNINGS core.cpp)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(_core PRIVATE ingot_tools)
target_link_options(_core PRIVATE LINKER:--disable-new-dtags,--exclude-libs=ALL)
set(package ${PROJECT_BINARY_DIR}/python/ingot)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package}/bin INSTALL_RPATH "$ORIGIN/../lib/ingot")
install(TARGETS _core DESTINATION bin COMPONENT python EXCLUDE_FROM_ALL)

# With PYTHONPATH=BUILD/python, it works from the build folder.
file(MAKE_DIRECTORY ${package}/bin)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ingot ingot/*.py)
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ingot/${file} ${package}/${file} SYMBOLIC)
endforeach()
