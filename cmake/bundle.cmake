# Installs the shared libraries of `program` that not every system has, with Debian's notes of their licences.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_INCLUDE_REGEXES "^lib(fmt|onnx|protobuf|minizip|samplerate|sndfile|FLAC|ogg|vorbis|opus|mpg123|mp3lame)"
     PRE_EXCLUDE_REGEXES ".*")
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} contents)
  file(INSTALL ${contents} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/ingot RENAME ${name})
endforeach()
foreach(package IN ITEMS libfmt-dev libonnx-dev libprotobuf-dev spirv-tools libcli11-dev nlohmann-json3-dev libstb-dev
                         libflatbuffers-dev libvulkan-volk-dev libminizip1 libsamplerate0 libsndfile1 libflac12 libogg0
                         libvorbis0a libopus0 libmpg123-0 libmp3lame0)
  file(INSTALL /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/ingot/licences
       RENAME ${package} OPTIONAL)
endforeach()
