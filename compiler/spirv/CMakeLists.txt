# The Vulkan SDK's tools where VULKAN_SDK is set, else the system's.
find_program(INGOT_GLSLANG NAMES glslangValidator glslang HINTS $ENV{VULKAN_SDK}/bin REQUIRED)
find_package(SPIRV-Tools CONFIG REQUIRED HINTS $ENV{VULKAN_SDK})
find_package(SPIRV-Tools-opt CONFIG REQUIRED HINTS $ENV{VULKAN_SDK})

add_library(ingot_spirv STATIC freeze.cpp recipes.cpp shaders.cpp)
add_dependencies(ingot_spirv ingot_plan_schema ingot_kernel_schemas)
target_link_libraries(ingot_spirv PUBLIC ingot_runtime ingot_flags fmt::fmt PRIVATE SPIRV-Tools-opt)

file(GLOB glsl_includes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*/*.glsl)

# Compiles kernels/`source`, with any options that follow, into the array `name` of "spirv/`name`.h".
function(embed_shader name source)
  set(header ${INGOT_GENERATED_DIR}/spirv/${name}.h)
  add_custom_command(OUTPUT ${header}
    COMMAND ${INGOT_GLSLANG} --quiet --target-env vulkan1.1 -I. ${ARGN} --vn ${name} -o ${header}
            kernels/${source}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS ${PROJECT_SOURCE_DIR}/kernels/${source} ${glsl_includes}
    COMMENT "Compiling the shader ${name}" VERBATIM)
  target_sources(ingot_spirv PRIVATE ${header})
endfunction()

embed_shader(kBucketize bucketize/bucketize.comp)
embed_shader(kGather gather/gather.comp)
embed_shader(kRaggedRowsI8 matmul/ragged_rows.comp -DINT8)
embed_shader(kRegisterTilesF32 matmul/register_tiles.comp)
embed_shader(kRegisterTilesI8 matmul/register_tiles.comp -DINT8)
embed_shader(kSharedTilesF32 matmul/shared_tiles.comp)
embed_shader(kSharedTilesI8 matmul/shared_tiles.comp -DINT8)

# "spirv/modules.h" gathers them all.
get_target_property(headers ingot_spirv SOURCES)
list(FILTER headers INCLUDE REGEX "\\.h$")
list(TRANSFORM headers REPLACE ".*/(.*)" "#include \"spirv/\\1\"\n")
list(JOIN headers "" includes)
file(CONFIGURE OUTPUT ${INGOT_GENERATED_DIR}/spirv/modules.h
     CONTENT "#include <stdint.h>\nnamespace ingot::spirv {\n@includes@}\n" @ONLY)
