# The ingot command, and the library of its parts.
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_path(INGOT_STB_DIR stb/stb_image_resize.h REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(INGOT_READERS REQUIRED IMPORTED_TARGET minizip samplerate sndfile)

include(export/carried_sources.cmake)
add_library(ingot_stb OBJECT files/stb.cpp)
target_include_directories(ingot_stb SYSTEM PUBLIC ${INGOT_STB_DIR})
target_compile_options(ingot_stb PRIVATE $<IF:$<BOOL:${is_sanitized}>,-O0,-O1> ${no_coverage} -w)
set_target_properties(ingot_stb PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# All but the command line, so that Python and the tests can link the parts.
file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp device/*.cpp export/*.cpp files/*.cpp report/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(command_line|main|stb).cpp$")
add_library(ingot_tools STATIC ${sources})
target_link_libraries(ingot_tools PUBLIC ingot_compiler
                      PRIVATE ingot_carried_sources ingot_monitor ingot_platform ingot_stb nlohmann_json::nlohmann_json
                              OpenSSL::Crypto PkgConfig::INGOT_READERS)
target_compile_definitions(ingot_tools PUBLIC INGOT_VERSION="${PROJECT_VERSION}")
# None of this is where the time goes.
target_compile_options(ingot_tools PRIVATE $<IF:$<OR:$<CONFIG:Debug>,$<BOOL:${is_sanitized}>>,-O0,-Os>)
ingot_compile_by_folder(ingot_tools)
ingot_precompile_for_host(ingot_tools)

add_executable(ingot cli/command_line.cpp cli/main.cpp)
target_link_libraries(ingot PRIVATE ingot_tools CLI11::CLI11)
# These two instantiate much and run once.
set_source_files_properties(cli/command_line.cpp report/json.cpp PROPERTIES COMPILE_OPTIONS "-O0;${no_coverage}"
                            SKIP_PRECOMPILE_HEADERS ON)

if(INGOT_PYTHON)
  add_subdirectory(python)
endif()
if(INGOT_TESTS)
  add_subdirectory(bench)
endif()
