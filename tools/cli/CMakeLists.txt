find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

# All but `main`, so that tests can link the parts.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(ingot_cli STATIC ${sources})
target_link_libraries(ingot_cli PUBLIC ingot_compiler
                      PRIVATE ingot_monitor ingot_platform nlohmann_json::nlohmann_json)
ingot_precompile(ingot_cli <fmt/format.h>)

add_executable(ingot main.cpp)
target_compile_definitions(ingot PRIVATE INGOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(ingot PRIVATE ingot_cli CLI11::CLI11)

# These two instantiate much and run once.
set_source_files_properties(main.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
