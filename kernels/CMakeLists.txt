# A family is a folder with its parameters (*.fbs), its entries (entries.def), its portable code and
# outer loops (*.cpp), and inner loops (simd*.cpp) that are compiled once for each instruction set.
# Its variants for Cortex-M are in cortex_m*.cpp.
set(families bucketize conv copy depthwise elementwise forest gather matmul pool recurrent reduce resize
             scan scatter softmax topk)

if(processor STREQUAL "x86-64")
  set(simd_architecture X86)
  set(isas sse avx2 avx512)
elseif(processor STREQUAL "aarch64")
  set(simd_architecture AARCH64)
  set(isas neon)
  set(isas_for_int8_products neondot neoni8mm)
elseif(processor STREQUAL "armv7" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(simd_architecture ARMV7)
  set(isas neon)
endif()

foreach(folder IN ITEMS common simd LISTS families)
  file(GLOB found CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.fbs)
  list(APPEND schemas ${found})
  file(GLOB found CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(APPEND sources ${found})
endforeach()
if(has_os)
  list(FILTER sources EXCLUDE REGEX "/cortex_m[^/]*\\.cpp$")
endif()
set(simd_sources ${sources})
list(FILTER simd_sources INCLUDE REGEX "/simd[^/]*\\.cpp$")
list(REMOVE_ITEM sources ${simd_sources})
ingot_add_schemas(ingot_kernel_schemas ${schemas})

# <ingot/kernels.h> and the table of all kernels list what the families define.
foreach(family IN LISTS families)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${family}/entries.def)
  file(STRINGS ${family}/entries.def found REGEX "^INGOT_KERNEL")
  list(APPEND entries ${found})
endforeach()
list(TRANSFORM entries REPLACE "^INGOT_KERNEL\\(([a-z0-9_]+),.*" "\\1")
list(TRANSFORM entries REPLACE ".+" "extern const Kernel \\0 __asm__(\"ingot_kernel_\\0\")" OUTPUT_VARIABLE declarations)
list(JOIN declarations ";\n" declarations)
list(JOIN entries ",\n    &" addresses)
configure_file(kernels.h.in ${INGOT_GENERATED_DIR}/include/ingot/kernels.h)
configure_file(all_kernels.cpp.in ${INGOT_GENERATED_DIR}/all_kernels.cpp)

add_library(ingot_kernel_headers INTERFACE)
target_include_directories(ingot_kernel_headers INTERFACE include ${INGOT_GENERATED_DIR}/include)

function(add_kernel_objects name)
  add_library(${name} OBJECT ${ARGN})
  add_dependencies(${name} ingot_kernel_schemas)
  target_link_libraries(${name} PRIVATE ingot_device_flags ingot_kernel_headers)
  if(simd_architecture)
    # On the sources, to keep it out of the precompiled header, which the runtime shares.
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_DEFINITIONS INGOT_SIMD_${simd_architecture})
  endif()
  set_property(GLOBAL APPEND PROPERTY INGOT_KERNEL_OBJECTS $<TARGET_OBJECTS:${name}>)
endfunction()

# These are mostly the checking of parameters, and fallbacks.
ingot_favour_size(conv/conv.cpp conv/product_i8.cpp depthwise/depthwise.cpp matmul/grid.cpp matmul/matmul.cpp
                  matmul/product_i8.cpp pool/pool.cpp softmax/int8.cpp softmax/softmax.cpp common/structure.cpp
                  common/walk.cpp common/window.cpp)
# The loops are ordered by hand. GCC's first scheduling would make them spill. A precompiled header brings
# its own such options.
set(unscheduled $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
file(GLOB core_sources */cortex_m*.cpp)
set_source_files_properties(${core_sources} PROPERTIES COMPILE_OPTIONS "${unscheduled}" SKIP_PRECOMPILE_HEADERS ON)
if(processor STREQUAL "cortex-m55")
  # GCC 12 crashes in arm_mve.h after a precompiled header.
  foreach(source IN LISTS sources)
    file(STRINGS ${source} includes REGEX "^#include .*/cortex_m\\.h")
    if(includes)
      set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endif()

add_kernel_objects(ingot_kernels ${sources} ${INGOT_GENERATED_DIR}/all_kernels.cpp)
ingot_precompile(ingot_kernels)
foreach(isa IN LISTS isas isas_for_int8_products)
  if(isa IN_LIST isas)
    add_kernel_objects(ingot_kernels_${isa} ${simd_sources})
    ingot_precompile(ingot_kernels_${isa})
  else()
    add_kernel_objects(ingot_kernels_${isa} matmul/simd_i8.cpp)
  endif()
  target_compile_options(ingot_kernels_${isa} PRIVATE ${unscheduled}
                         $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)  # It unrolls less under a sanitizer.
  target_compile_definitions(ingot_kernels_${isa} PRIVATE INGOT_ISA=${isa} INGOT_ISA_${isa})
endforeach()
if(simd_architecture STREQUAL "AARCH64")
  # They would also spill if each expression were moved down to its use.
  target_compile_options(ingot_kernels_neon PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)
endif()
