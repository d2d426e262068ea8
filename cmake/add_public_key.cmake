# ingot_add_public_key(<target> KEY <file> [NAME <identifier>])
#
# Gives <target> the header "<identifier>.h" of `ingot pubkey`, and links ingot::sodium to verify with.
# NAME defaults to release_key. It finds a host `ingot` as ingot_add_model does.

function(ingot_add_public_key target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "KEY;NAME" "")
  if(NOT arg_KEY OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ingot_add_public_key needs a target and then KEY <file>; it got: ${ARGV}")
  elseif(NOT TARGET ingot::sodium)
    message(FATAL_ERROR "${target} has a key, which needs libsodium's source when Ingot is configured. Run "
                        "`./dev sodium` in Ingot's folder, or set INGOT_SODIUM_DIR to an unpacked release.")
  endif()
  if(INGOT_HOST_TOOLS)
    set(command ingot)
  else()
    ingot_find_command()
  endif()
  if(NOT arg_NAME)
    set(arg_NAME release_key)
  endif()
  cmake_path(ABSOLUTE_PATH arg_KEY)

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_keys)
  set(header ${folder}/${arg_NAME}.h)
  add_custom_command(OUTPUT ${header} COMMAND ${command} pubkey ${arg_KEY} -o ${header}
    DEPENDS ${command} ${command_target} ${arg_KEY} COMMENT "Writing ${arg_NAME}.h" VERBATIM)
  target_sources(${target} PRIVATE ${header})
  target_include_directories(${target} PRIVATE ${folder})
  target_link_libraries(${target} PRIVATE ingot::runtime ingot::sodium)
endfunction()
