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
# units.txt has a line "UNIT PATH" for each source. An export has a table of its own kernels instead of
# the two that list them all.
set(units "")
foreach(unit IN ITEMS fast small mcu simd int8)
  get_property(found GLOBAL PROPERTY INGOT_UNIT_${unit})
  list(REMOVE_ITEM found ${root}/runtime/c/kernels.cpp ${INGOT_GENERATED_DIR}/all_kernels.cpp)
  carry(${root} ${found})
  foreach(path IN LISTS found)
    file(RELATIVE_PATH name ${root} ${path})
    string(APPEND units "${unit} ${name}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT ${INGOT_GENERATED_DIR}/units.txt CONTENT "${units}")
carry(${INGOT_GENERATED_DIR} ${INGOT_GENERATED_DIR}/units.txt)

file(GLOB found CONFIGURE_DEPENDS ${root}/base/*.h ${root}/format/*.h ${root}/kernels/*/*.h ${root}/kernels/*/*.def
     ${root}/runtime/*.h ${root}/runtime/c/*.h ${root}/runtime/direct/*.h ${root}/tools/export/std/*.h)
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
# ccache does not see the files that the assembler includes, and would return a stale object.
set_target_properties(ingot_carried_sources PROPERTIES CXX_COMPILER_LAUNCHER "")
add_dependencies(ingot_carried_sources ingot_kernel_schemas ingot_plan_schema)
