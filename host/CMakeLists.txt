# What the compiler and the tools share.
find_package(fmt CONFIG REQUIRED GLOBAL)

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

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ingot_host_base STATIC ${sources})
set_target_properties(ingot_host_base PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(ingot_host_base PUBLIC ingot_runtime ingot_flags fmt::fmt PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(ingot_host_base ingot_plan_schema)
# On a machine that is no target itself, `--target host` stands for the first.
list(GET names 0 host_target)
if(processor)
  set(host_target ${processor})
endif()
target_compile_definitions(ingot_host_base PRIVATE INGOT_HOST_TARGET="${host_target}")
