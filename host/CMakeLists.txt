# What the compiler and the tools share.

# Each field of targets.json becomes an assignment to the member of `Target` that has its name.
ingot_list_targets(names)
set(text "")
foreach(name IN LISTS names)
  ingot_target_field(json ${name})
  string(JSON json REMOVE "${json}" cmake)
  string(REGEX REPLACE "^{(.*)}$" "\\1," json "${json}")
  string(REGEX REPLACE "\"([a-z0-9_]+)\" : [ \n]*(\"[^\"]*\"|[0-9]+|\\[[^]]*\\])[ \n]*," "target.\\1 = \\2;" json "${json}")
  string(REGEX REPLACE "\\[([^]]*)\\]" "{\\1}" json "${json}")
  string(APPEND text "{\n  Target& target = targets.emplace_back();${json}\n}\n")
endforeach()
file(CONFIGURE OUTPUT ${INGOT_GENERATED_DIR}/host/targets.inc CONTENT "${text}" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(WIN32)
  file(GLOB os_sources CONFIGURE_DEPENDS os/*.cpp os/windows/*.cpp)
else()
  file(GLOB os_sources CONFIGURE_DEPENDS os/*.cpp os/posix/*.cpp)
endif()
add_library(ingot_host_base STATIC ${sources} ${os_sources})
ingot_compile_by_folder(ingot_host_base)
# This code waits for the system. Asio takes twice as long to compile with optimisation.
ingot_set_folder_options(ingot_host_base FOLDERS os OPTIONS -O0 ${no_coverage})
target_link_libraries(ingot_host_base PUBLIC ingot_runtime ingot_flags ingot_libraries)
add_dependencies(ingot_host_base ingot_plan_schema)
# On a machine that is no target itself, `--target host` stands for the first.
list(GET names 0 host_target)
if(processor)
  set(host_target ${processor})
endif()
target_compile_definitions(ingot_host_base PRIVATE INGOT_HOST_TARGET="${host_target}")
