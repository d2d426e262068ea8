# The part of the compiler that makes shaders, with their modules embedded.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(ingot_spirv STATIC ${sources})
add_dependencies(ingot_spirv ingot_plan_schema ingot_kernel_schemas)
target_link_libraries(ingot_spirv PUBLIC ingot_compiler)
ingot_compile_by_folder(ingot_spirv)
if(is_sanitized)
  target_compile_options(ingot_spirv PRIVATE -O0 ${no_coverage})
endif()

file(GLOB glsl_includes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*/*.glsl)

# Compiles kernels/`source`, with any options that follow, into the module `name`.
function(embed_shader name source)
  set(header ${INGOT_GENERATED_DIR}/spirv/${name}.h)
  add_custom_command(OUTPUT ${header}
    COMMAND ${INGOT_GLSLANG} --quiet --target-env vulkan1.1 -I. ${ARGN} --vn module_${name} -o ${header}
            kernels/${source}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS ${PROJECT_SOURCE_DIR}/kernels/${source} ${glsl_includes}
    COMMENT "Compiling the shader ${name}" VERBATIM)
  target_sources(ingot_spirv PRIVATE ${header})
  set(listed ${listed} ${source} PARENT_SCOPE)
endfunction()

embed_shader(ragged_rows_i8 matmul/ragged_rows.comp -DINT8)
embed_shader(fft_f32 fft/fft.comp)
embed_shader(fft_i16 fft/fft.comp -DBITS=16)
embed_shader(fft_i32 fft/fft.comp -DBITS=32)
embed_shader(softmax_f32 softmax/softmax.comp)
embed_shader(softmax_i8 softmax/int8.comp)
foreach(source conv/by_channel conv/conv matmul/register_tiles matmul/shared_tiles)
  cmake_path(GET source FILENAME name)
  embed_shader(${name}_f32 ${source}.comp)
  embed_shader(${name}_i8 ${source}.comp -DINT8)
endforeach()
foreach(function abs add and bit_and bit_or bit_xor cast ceil clamp dequantize div equal erf exp floor
        hard_swish less less_equal log max min mod mul not or pow prelu quantize_away quantize_even rem
        rescale round select shift_left shift_right sigmoid sign sqrt sub tanh xor)
  embed_shader(elementwise_${function} elementwise/elementwise.comp -DFUNCTION=${function})
endforeach()

# Any other shader is one module with the name of its file.
file(GLOB others CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/kernels ${PROJECT_SOURCE_DIR}/kernels/*/*.comp)
list(REMOVE_ITEM others ${listed})
foreach(source IN LISTS others)
  cmake_path(GET source STEM name)
  embed_shader(${name} ${source})
endforeach()

# "spirv/all_modules.h" gathers them all, and lists them in INGOT_MODULES.
get_target_property(names ingot_spirv SOURCES)
list(FILTER names INCLUDE REGEX "/spirv/[^/]*\\.h$")
list(TRANSFORM names REPLACE ".*/(.*)\\.h" "\\1")
list(TRANSFORM names REPLACE ".+" "#include \"spirv/\\0.h\"\n" OUTPUT_VARIABLE includes)
list(TRANSFORM names REPLACE ".+" "{\"\\0\", module_\\0}" OUTPUT_VARIABLE rows)
list(JOIN includes "" includes)
list(JOIN rows ", " rows)
file(CONFIGURE OUTPUT ${INGOT_GENERATED_DIR}/spirv/all_modules.h @ONLY CONTENT
     "#include <stdint.h>\nnamespace ingot::spirv {\n@includes@}\n#define INGOT_MODULES @rows@\n")
