# The code that runs on devices is compiled as a few large units, each of which includes many sources.
# Most of a single source's time would go into parsing FlatBuffers and the standard library. So private
# names must differ within a namespace, and the linker needs --gc-sections to drop what is not used.
#
#   fast      the portable loops
#   small     code that checks parameters or runs once, which a microcontroller compiles for size
#   mcu       the variants for microcontrollers, which are always compiled for speed
#   simd      the inner loops, once for each of the target's "isas"
#   int8      those inner loops that are also compiled for each of its "int8_product_isas"
#
# `ingot export` joins them all in one source, so private names must also differ between the units.

# ingot_add_to_unit(<unit> <source>...)
function(ingot_add_to_unit unit)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    set_property(GLOBAL APPEND PROPERTY INGOT_UNIT_${unit} ${source})
  endforeach()
endfunction()

# Writes the source `name` that includes the sources of these units after `preamble`, and adds it to
# `target` with the options that follow.
function(ingot_write_unit target name preamble units)
  set(text "${preamble}")
  foreach(unit IN LISTS units)
    get_property(sources GLOBAL PROPERTY INGOT_UNIT_${unit})
    foreach(source IN LISTS sources)
      # With a relative path, ccache can share the object between checkouts.
      cmake_path(IS_PREFIX INGOT_GENERATED_DIR ${source} is_generated)
      if(is_generated)
        cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${INGOT_GENERATED_DIR})
      else()
        cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      endif()
      string(APPEND text "#include \"${source}\"\n")
    endforeach()
  endforeach()
  set(file ${CMAKE_CURRENT_BINARY_DIR}/Unity/${name}.cpp)
  file(CONFIGURE OUTPUT ${file} CONTENT "${text}")
  target_sources(${target} PRIVATE ${file})
  set_source_files_properties(${file} PROPERTIES COMPILE_OPTIONS "${ARGN}")
endfunction()

# Adds all the units that the processor needs to `target`.
function(ingot_compile_units target)
  ingot_target_field(device_flags "${processor}" cmake device_flags)
  ingot_target_field(small_flags "${processor}" cmake small_unit_flags)
  ingot_target_field(simd_flags "${processor}" cmake gcc_simd_flags)
  # GCC takes an included source for a header.
  target_compile_options(${target} PRIVATE ${device_flags} $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  # The loops are ordered by hand, and GCC's first scheduling pass would make them spill. Clang unrolls
  # less under a sanitizer, and would warn about that.
  set(by_hand $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns> $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>
              ${no_coverage})

  ingot_write_unit(${target} fast "" fast)
  ingot_write_unit(${target} small "" small ${small_flags})
  if(NOT has_os OR CMAKE_CXX_FLAGS MATCHES "-DINGOT_SCALAR")
    # GCC would replace the loops' pointers by an index, which Helium cannot add in a load.
    ingot_write_unit(${target} mcu "" mcu -O2 $<$<CXX_COMPILER_ID:GNU>:-fno-ivopts> ${by_hand})
  endif()
  if(NOT simd_macro)
    return()
  endif()
  target_compile_definitions(${target} PRIVATE ${simd_macro})
  ingot_target_field(isas ${processor} isas)
  ingot_target_field(int8_isas ${processor} int8_product_isas)
  foreach(isa IN LISTS isas int8_isas)
    set(preamble "#define INGOT_ISA ${isa}\n#define INGOT_ISA_${isa}\n")
    if(isa IN_LIST isas)
      ingot_write_unit(${target} ${isa} "${preamble}" "simd;int8" ${by_hand} "$<$<CXX_COMPILER_ID:GNU>:${simd_flags}>")
    else()
      ingot_write_unit(${target} ${isa} "${preamble}" int8 ${by_hand})
    endif()
  endforeach()
endfunction()
