# cmake -DSCHEMA=<name>.fbs -DHEADER=<name>_generated.h -P list_fields.cmake
#
# Appends to flatc's header the list of each table's fields, which format/structure.h walks.

file(READ ${SCHEMA} text)
string(REGEX REPLACE "//[^\n]*" "" text "${text}")
string(REPLACE ";" "|" text "${text}")
string(REGEX REPLACE "[][]" "" text "${text}")
if(text MATCHES "union |[(, ](id *:|deprecated)")
  message(FATAL_ERROR "${SCHEMA}: unions, ids and deprecated fields cannot be verified")
endif()

set(code "\n#pragma once\n\n#include \"format/structure.h\"\n\nnamespace ingot::structure {\n")
string(REGEX MATCHALL "table [A-Za-z0-9]+ *{[^}]*}" tables "${text}")
foreach(table IN LISTS tables)
  string(REGEX REPLACE "table ([A-Za-z0-9]+).*" "fb::\\1" type "${table}")
  string(REGEX MATCHALL "[a-z0-9_]+ *:[^|]*" fields "${table}")
  list(TRANSFORM fields REPLACE "^([a-z0-9_]+) *:.*[(, ]required[,)].*" "Required<&${type}::\\1>")
  list(TRANSFORM fields REPLACE "^([a-z0-9_]+) *:.*" "Optional<&${type}::\\1>")
  list(JOIN fields ",\n    " fields)
  string(APPEND code "template <>\nstruct FieldsOf<${type}> : Fields<\n    ${fields}> {};\n")
endforeach()
file(APPEND ${HEADER} "${code}}\n")
