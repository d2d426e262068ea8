# The types that all of Ingot shares. They are part of the runtime's library.
ingot_add_to_unit(fast count.cpp crc32.cpp crc32_instructions.cpp status.cpp type.cpp)

# The public headers of the other layers include these, so the build keeps a copy beside its generated
# ones. The packages and `ingot export` take that copy.
file(GLOB headers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS include/ingot/*.h)
foreach(header IN LISTS headers)
  configure_file(${header} ${INGOT_GENERATED_DIR}/${header} COPYONLY)
endforeach()
