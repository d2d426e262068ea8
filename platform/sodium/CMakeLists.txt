# ingot::sodium is the part of libsodium that verifies an Ed25519 signature, built from its source for any
# processor. Without that source there is no such target, and only firmware with a key misses it.
set(INGOT_SODIUM_DIR ${PROJECT_SOURCE_DIR}/build/libsodium CACHE PATH "An unpacked release of libsodium")
set(root ${INGOT_SODIUM_DIR}/src/libsodium)
if(NOT EXISTS ${root}/include/sodium.h)
  return()
endif()

set(sources crypto_core/ed25519/ref10/ed25519_ref10.c crypto_hash/sha512/cp/hash_sha512_cp.c
            crypto_sign/ed25519/ref10/open.c crypto_sign/ed25519/ref10/sign.c crypto_verify/verify.c sodium/utils.c)
list(TRANSFORM sources PREPEND ${root}/)
add_library(ingot_sodium STATIC ${sources})
add_library(ingot::sodium ALIAS ingot_sodium)
set_target_properties(ingot_sodium PROPERTIES C_VISIBILITY_PRESET hidden EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(ingot_sodium PRIVATE ${root}/include/sodium)
# With no feature macros, libsodium takes its portable code. These files refer to others, but only from
# functions that --gc-sections drops.
target_compile_definitions(ingot_sodium PRIVATE CONFIGURED=1 SODIUM_STATIC NATIVE_LITTLE_ENDIAN)
target_compile_options(ingot_sodium PRIVATE -Os -w -fno-strict-aliasing -fwrapv -ffunction-sections -fdata-sections
                       ${no_coverage})
if(INGOT_BOARD)
  # A verification alone takes most of the 4K of stack that platform/cortex_m/sections.ld gives by default.
  target_link_options(ingot_sodium INTERFACE LINKER:--defsym=ingot_stack_bytes=7K)
endif()
