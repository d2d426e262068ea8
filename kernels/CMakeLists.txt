# A family is a folder with an entries.def, which lists its kernels. The folder also has its parameters
# (*.fbs), its portable code and outer loops (*.cpp), and its shaders (*.comp). It may have inner loops
# that are compiled once for each instruction set (simd*.cpp), variants for microcontrollers (mcu*.cpp),
# and a table of when those apply (variants.h).
file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} */entries.def)
file(GLOB schemas CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} */*.fbs)
file(GLOB tables CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} */variants.h)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
ingot_add_schemas(ingot_kernel_schemas ${schemas})

set(small coded/coded.cpp conv/conv.cpp conv/product_i8.cpp depthwise/depthwise.cpp layout/walk.cpp layout/window.cpp
          matmul/grid.cpp matmul/matmul.cpp matmul/product_i8.cpp pool/pool.cpp softmax/int8.cpp softmax/softmax.cpp
          choose/choose.cpp micro/micro.cpp spectrum/footprints.cpp
          # No microcontroller spends its time in these, and the monitors have little room.
          conv/winograd.cpp detect/detect.cpp elementwise/chain.cpp elementwise/trigonometry.cpp gather/bags.cpp
          recurrent/integer_lstm.cpp scan/scan.cpp scatter/scatter.cpp topk/topk.cpp)
list(REMOVE_ITEM sources catalog/catalog.cpp)
foreach(source IN LISTS sources)
  if(source STREQUAL "matmul/simd_i8.cpp")
    ingot_add_to_unit(int8 ${source})
  elseif(source MATCHES "/simd[^/]*$")
    ingot_add_to_unit(simd ${source})
  elseif(source MATCHES "(^|/)mcu")
    ingot_add_to_unit(mcu ${source})
  elseif(source IN_LIST small)
    ingot_add_to_unit(small ${source})
  else()
    ingot_add_to_unit(fast ${source})
  endif()
endforeach()

# <ingot/kernels.h> and the table of all kernels list what the families define.
foreach(list IN LISTS lists)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${list})
  file(STRINGS ${PROJECT_SOURCE_DIR}/${list} found REGEX "^INGOT_KERNEL")
  list(APPEND entries ${found})
endforeach()
list(TRANSFORM entries REPLACE "^INGOT_KERNEL\\(([a-z0-9_]+),.*" "\\1")
set_property(GLOBAL PROPERTY INGOT_KERNELS ${entries})
list(TRANSFORM entries REPLACE ".+" "extern const Kernel \\0 __asm__(\"ingot_kernel_\\0\")" OUTPUT_VARIABLE declarations)
list(JOIN declarations ";\n" declarations)
list(JOIN entries ",\n    &" addresses)
configure_file(kernels.h.in ${INGOT_GENERATED_DIR}/include/ingot/kernels.h)
configure_file(all_kernels.cpp.in ${INGOT_GENERATED_DIR}/all_kernels.cpp)
ingot_add_to_unit(fast ${INGOT_GENERATED_DIR}/all_kernels.cpp)

if(NOT INGOT_HOST_TOOLS AND NOT (INGOT_TESTS AND has_os))
  return()
endif()
# The catalogue reads every family's parameters, variants and entries through these two headers.
list(TRANSFORM schemas REPLACE "\\.fbs$" "_generated.h")
list(LENGTH entries count)
list(JOIN lists "\"\n#include \"" lists)
list(APPEND tables ${schemas})
list(JOIN tables "\"\n#include \"" tables)
file(CONFIGURE OUTPUT ${INGOT_GENERATED_DIR}/kernels/all_entries.def CONTENT "#include \"${lists}\"\n")
file(CONFIGURE OUTPUT ${INGOT_GENERATED_DIR}/kernels/all_families.h CONTENT
     "#pragma once\n#include \"${tables}\"\nnamespace ingot {\ninline constexpr unsigned kKernelCount = ${count};\n}\n")
add_library(ingot_catalog STATIC catalog/catalog.cpp)
add_dependencies(ingot_catalog ingot_kernel_schemas)
target_link_libraries(ingot_catalog PUBLIC ingot_runtime PRIVATE ingot_flags)
