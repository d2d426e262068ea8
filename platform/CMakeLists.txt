# ingot::platform is the machine under a program: Linux, or the bare-metal board INGOT_BOARD.
set(INGOT_BOARD "" CACHE STRING "A folder of platform/, or the path of one like them")

add_subdirectory(sodium)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_library(ingot_platform STATIC
    linux/c_api.cpp linux/file_store.cpp linux/linux_board.cpp linux/mapping.cpp
    linux/standard_streams.cpp linux/thread_pool.cpp)
  target_link_libraries(ingot_platform PUBLIC -pthread)
  target_include_directories(ingot_platform PUBLIC linux/include)
  if(INGOT_VULKAN)
    target_sources(ingot_platform PRIVATE linux/vulkan_gpu.cpp)
    target_compile_definitions(ingot_platform PUBLIC INGOT_HAS_VULKAN)
    target_link_libraries(ingot_platform PUBLIC ingot::vulkan)
  endif()
  # Ingot's own toolchain files set this, since they link against the build machine's glibc and not the board's.
  if(INGOT_MONITOR_FOR_OLD_GLIBC)
    add_library(ingot_old_glibc OBJECT linux/old_glibc.cpp)
    target_link_libraries(ingot_old_glibc PRIVATE ingot_device_flags)
    target_compile_options(ingot_old_glibc PRIVATE -fno-lto)  # That would part a .symver from its uses.
    foreach(name IN ITEMS __libc_start_main dlopen dlsym fstat lstat pthread_attr_setstack pthread_create
                          pthread_join stat)
      target_link_options(ingot_old_glibc INTERFACE LINKER:--wrap=${name})
    endforeach()
    target_link_options(ingot_old_glibc INTERFACE
      LINKER:--push-state,--no-as-needed,-l:libpthread.so.0,-l:libdl.so.2,--pop-state)
  endif()
elseif(INGOT_BOARD)
  cmake_path(ABSOLUTE_PATH INGOT_BOARD OUTPUT_VARIABLE board)
  add_library(ingot_platform STATIC bare_metal/board.cpp)
  if(processor STREQUAL "riscv32")
    set(script ${CMAKE_CURRENT_SOURCE_DIR}/riscv/sections.ld)
    target_sources(ingot_platform PRIVATE riscv/startup.cpp ${board}/port.cpp)
  else()
    set(script ${CMAKE_CURRENT_SOURCE_DIR}/cortex_m/sections.ld)
    target_sources(ingot_platform PRIVATE cortex_m/startup.cpp cortex_m/systick.cpp ${board}/port.cpp)
    target_link_options(ingot_platform INTERFACE --specs=nano.specs)
  endif()
  target_link_options(ingot_platform INTERFACE -nostartfiles -Wl,--gc-sections -L${board} -T${script})
  set_property(TARGET ingot_platform PROPERTY INTERFACE_LINK_DEPENDS ${script} ${board}/memory.ld)
else()
  return()
endif()
add_library(ingot::platform ALIAS ingot_platform)
target_include_directories(ingot_platform PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(ingot_platform PUBLIC ingot_runtime PRIVATE ingot_device_flags)
