# The ingot command, and the library of its parts.
include(export/carried_sources.cmake)
add_library(ingot_stb OBJECT files/stb.cpp)
target_link_libraries(ingot_stb PRIVATE ingot_libraries)
target_compile_options(ingot_stb PRIVATE $<IF:$<BOOL:${is_sanitized}>,-O0,-O1> ${no_coverage} -w)
set_target_properties(ingot_stb PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# All but the command line, so that Python and the tests can link the parts.
file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp device/*.cpp export/*.cpp files/*.cpp report/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(command_line|main|stb).cpp$")
add_library(ingot_tools STATIC ${sources})
target_link_libraries(ingot_tools PUBLIC ingot_compiler PRIVATE ingot_carried_sources ingot_monitor ingot_stb)
if(TARGET ingot_platform)
  target_link_libraries(ingot_tools PRIVATE ingot_platform)
else()
  target_sources(ingot_tools PRIVATE device/desktop/board.cpp device/desktop/mapping.cpp
                 ${PROJECT_SOURCE_DIR}/platform/linux/vulkan_gpu.cpp)
  target_include_directories(ingot_tools PRIVATE ${PROJECT_SOURCE_DIR}/platform/linux/include)
  target_link_libraries(ingot_tools PRIVATE ingot_vulkan)
endif()
target_compile_definitions(ingot_tools PUBLIC INGOT_VERSION="${PROJECT_VERSION}")
# None of this is where the time goes.
target_compile_options(ingot_tools PRIVATE $<IF:$<OR:$<CONFIG:Debug>,$<BOOL:${is_sanitized}>>,-O0,-Os>)
ingot_compile_by_folder(ingot_tools)
ingot_precompile_for_host(ingot_tools)

add_executable(ingot cli/command_line.cpp cli/main.cpp)
target_link_libraries(ingot PRIVATE ingot_tools)
if(WIN32)
  set(manifest ${PROJECT_SOURCE_DIR}/host/os/windows/ingot.manifest)
  target_link_libraries(ingot PRIVATE ${manifest})  # Zig's linker embeds it.
endif()
# These two instantiate much and run once.
set_source_files_properties(cli/command_line.cpp report/json.cpp PROPERTIES COMPILE_OPTIONS "-O0;${no_coverage}"
                            SKIP_PRECOMPILE_HEADERS ON)

if(INGOT_PYTHON)
  add_subdirectory(python)
endif()
if(INGOT_TESTS)
  add_subdirectory(bench)
endif()
