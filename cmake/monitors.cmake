# Installs each board's monitor with the command. It takes the one that `./dev build` has made, or with
# INGOT_BUILD_MONITORS builds it. In place of one whose compiler is missing, it names the packages to install.
set(INGOT_MONITORS ${PROJECT_SOURCE_DIR}/build CACHE PATH "Any BOARD/bin/ingot-monitor here goes with the command")
option(INGOT_BUILD_MONITORS "Build the monitors that INGOT_MONITORS lacks" OFF)
add_custom_target(monitors ALL)

# Sets `missing` to those packages that are not installed. Each comes after a file of its own, which
# `compiler` would find.
function(ingot_missing_packages compiler package)
  find_program(program ${compiler} NO_CACHE)
  set(missing "")
  if(NOT program)
    set(missing ${package})
  endif()
  while(ARGN)
    list(POP_FRONT ARGN file package)
    set(path ${file})
    if(program AND NOT IS_ABSOLUTE ${file})
      execute_process(COMMAND ${program} -print-file-name=${file} OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    endif()
    if(NOT IS_ABSOLUTE ${path} OR NOT EXISTS ${path})
      list(APPEND missing ${package})
    endif()
  endwhile()
  list(JOIN missing " " missing)
  set(missing "${missing}" PARENT_SCOPE)
endfunction()

# The arguments after `board` are those of ingot_missing_packages.
function(ingot_install_monitor board)
  set(monitor ${INGOT_MONITORS}/${board}/bin/ingot-monitor)
  set(destination lib/ingot/monitors/${board})
  if(INGOT_BUILD_MONITORS AND NOT EXISTS ${monitor})
    set(folder ${PROJECT_BINARY_DIR}/monitors/${board})
    ingot_missing_packages(${ARGN})
    if(missing)
      message(WARNING "There will be no monitor for ${board}. On Debian, it needs:\n  apt-get install ${missing}")
      file(WRITE ${folder}/missing-packages.txt "${missing}")
      install(FILES ${folder}/missing-packages.txt DESTINATION ${destination} COMPONENT tools)
      return()
    endif()
    # The host's compiler flags are not for a board.
    add_custom_target(monitor-${board}
      COMMAND ${CMAKE_COMMAND} -E env --unset=CFLAGS --unset=CXXFLAGS --unset=LDFLAGS
              ${CMAKE_COMMAND} --preset ${board} -B ${folder} -G ${CMAKE_GENERATOR} --no-warn-unused-cli
              -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DCMAKE_C_COMPILER_LAUNCHER=${CMAKE_C_COMPILER_LAUNCHER}
              -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER} -DINGOT_TESTS=OFF -DINGOT_WARNINGS_AS_ERRORS=OFF
      COMMAND ${CMAKE_COMMAND} --build ${folder} --target ingot-monitor --parallel 1
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
    add_dependencies(monitors monitor-${board})
    set(monitor ${folder}/bin/ingot-monitor)
  endif()
  install(PROGRAMS ${monitor} DESTINATION ${destination}/bin COMPONENT tools OPTIONAL)
endfunction()

ingot_install_monitor(linux-aarch64 aarch64-linux-gnu-g++ g++-aarch64-linux-gnu)
ingot_install_monitor(linux-armv7 arm-linux-gnueabihf-g++ g++-arm-linux-gnueabihf)
foreach(board IN ITEMS mps2-an386 mps3-an547 netduinoplus2 microbit)
  ingot_install_monitor(${board} arm-none-eabi-g++ gcc-arm-none-eabi nano.specs libnewlib-arm-none-eabi
                        libstdc++.a libstdc++-arm-none-eabi-newlib)
endforeach()
ingot_install_monitor(virt-rv32 riscv64-unknown-elf-g++ gcc-riscv64-unknown-elf picolibc.specs picolibc-riscv64-unknown-elf
                      /usr/include/newlib/c++ libstdc++-arm-none-eabi-dev)
