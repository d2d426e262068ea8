# The object library ingot_carried_sources: the device's sources as data, for `ingot export`.

set(text "")
set(carried "")
# Each goes by its path from `root`, as `#include` names it.
macro(carry root)
  foreach(path IN ITEMS ${ARGN})
    file(RELATIVE_PATH name ${root} ${path})
    string(APPEND text ".asciz \"${name}\"\n.incbin \"${path}\"\n.byte 0\n")
    list(APPEND carried ${path})
  endforeach()
endmacro()

set(root ${PROJECT_SOURCE_DIR})
file(GLOB found CONFIGURE_DEPENDS ${root}/kernels/*/*.cpp ${root}/kernels/*/*.h ${root}/kernels/*/*.def
     ${root}/runtime/*.cpp ${root}/runtime/*.h ${root}/runtime/c/*)
list(REMOVE_ITEM found ${root}/runtime/c/kernels.cpp)
carry(${root} ${found} ${root}/tools/export/config.h.in)
foreach(folder IN ITEMS ${root}/kernels/include ${root}/runtime/include ${INGOT_GENERATED_DIR}/include)
  file(GLOB found CONFIGURE_DEPENDS ${folder}/ingot/*.h)
  carry(${folder} ${found})
endforeach()
foreach(schemas IN ITEMS ingot_kernel_schemas ingot_plan_schema)
  get_target_property(found ${schemas} HEADERS)
  carry(${INGOT_GENERATED_DIR} ${found})
endforeach()
file(GLOB found ${INGOT_FLATBUFFERS_DIR}/flatbuffers/*.h)
list(FILTER found EXCLUDE REGEX "/(code_gen|flatc|flex|grpc|idl|minireflect|reflection|registry|util)[^/]*$")
carry(${INGOT_FLATBUFFERS_DIR} ${found})

get_property(small GLOBAL PROPERTY INGOT_SMALL_SOURCES)
list(TRANSFORM small REPLACE "^.*/(kernels/[^/]*/[^/]*|runtime/.*)$" "/\\1")
list(JOIN small "\n" small)
file(CONFIGURE OUTPUT ${INGOT_GENERATED_DIR}/small_sources.txt CONTENT "${small}\n")
carry(${INGOT_GENERATED_DIR} ${INGOT_GENERATED_DIR}/small_sources.txt)

set(source ${INGOT_GENERATED_DIR}/carried_sources.cpp)
file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
asm(R"(
.pushsection .rodata
.global ingot_carried_sources
.hidden ingot_carried_sources
ingot_carried_sources:
@text@.byte 0
.popsection
)");
]])
set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${carried}")
add_library(ingot_carried_sources OBJECT ${source})
add_dependencies(ingot_carried_sources ingot_kernel_schemas ingot_plan_schema)
