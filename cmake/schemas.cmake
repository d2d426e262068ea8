# FlatBuffers: its headers, and C++ from schemas.

if(NOT INGOT_FLATC OR NOT INGOT_FLATBUFFERS_DIR)
  message(FATAL_ERROR "flatc or FlatBuffers' headers are missing. On Debian they are flatbuffers-compiler and "
                      "libflatbuffers-dev, and `./dev setup` installs all that is needed.")
endif()

# Makes a folder of the host's header-only library visible to `target`. A cross compiler must not see
# the rest of the host's /usr/include, so the folder is linked into one of its own.
function(ingot_borrow_headers target parent folder)
  set(borrowed ${PROJECT_BINARY_DIR}/borrowed)
  file(MAKE_DIRECTORY ${borrowed})
  file(CREATE_LINK ${parent}/${folder} ${borrowed}/${folder} SYMBOLIC)
  target_include_directories(${target} SYSTEM INTERFACE ${borrowed})
endfunction()

ingot_borrow_headers(ingot_flags ${INGOT_FLATBUFFERS_DIR} flatbuffers)
# The C library's assert would bring in stdio, and with it a heap.
target_compile_definitions(ingot_device_flags INTERFACE NDEBUG)

# Adds a target `name` that turns each FOLDER/NAME.fbs into "FOLDER/NAME_generated.h". Paths are from
# the project's root. A FOREIGN schema is verified by FlatBuffers' own code, and needs no list of fields.
function(ingot_add_schemas name)
  cmake_parse_arguments(PARSE_ARGV 1 arg FOREIGN "" "")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE all_sources)
  foreach(schema IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(GET schema PARENT_PATH folder)
    string(REPLACE ".fbs" "_generated.h" header ${INGOT_GENERATED_DIR}/${schema})
    if(NOT arg_FOREIGN)
      set(list_fields COMMAND ${CMAKE_COMMAND} -DSCHEMA=${schema} -DHEADER=${header} -P cmake/list_fields.cmake)
    endif()
    add_custom_command(OUTPUT ${header}
      COMMAND ${INGOT_FLATC} --cpp --scoped-enums --gen-object-api --keep-prefix
              -I ${PROJECT_SOURCE_DIR} -o ${INGOT_GENERATED_DIR}/${folder} ${schema}
      ${list_fields}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      DEPENDS ${all_sources} ${PROJECT_SOURCE_DIR}/cmake/list_fields.cmake
      COMMENT "Generating ${schema}" VERBATIM)
    list(APPEND headers ${header})
  endforeach()
  add_custom_target(${name} DEPENDS ${headers})
  set_property(TARGET ${name} PROPERTY HEADERS ${headers})
endfunction()
