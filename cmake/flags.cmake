# Options for all of Ingot's own code.
add_library(ingot_flags INTERFACE)
target_include_directories(ingot_flags INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(ingot_flags SYSTEM INTERFACE ${INGOT_GENERATED_DIR})
target_compile_options(ingot_flags INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wvla
  "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:INGOT_IS_TEST>>>:-Wconversion;-Wsign-conversion>"
  -Wno-missing-field-initializers  # Designated initialisers may leave fields at their defaults.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>  # GCC 12 is wrong about std::optional.
  -Wno-psabi                       # Notes about ABI changes in GCC 7.
  $<$<BOOL:${INGOT_WARNINGS_AS_ERRORS}>:-Werror>
  # The portable kernels must give the same bits on every machine.
  -ffp-contract=off)

# Options for the code that runs on devices.
add_library(ingot_device_flags INTERFACE)
target_link_libraries(ingot_device_flags INTERFACE ingot_flags)
target_compile_options(ingot_device_flags INTERFACE
  -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-math-errno
  -ffunction-sections -fdata-sections
  $<$<CONFIG:>:-O2>)  # A project that names no build type still gets fast kernels.

# Parses these headers, and the usual ones of host code, once for a whole target. That halves the build.
function(ingot_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <cmath> <filesystem> <functional> <map>
    <memory> <numeric> <optional> <ranges> <set> <span> <string> <variant> <vector>
    <flatbuffers/flatbuffers.h> ${ARGN})
  # ccache needs this to cache what uses a precompiled header.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
endfunction()

# On a microcontroller, these sources are compiled for size whatever the build type. Not so with Helium,
# whose loops are so short that the code around them counts.
function(ingot_favour_size)
  if(CMAKE_SYSTEM_NAME STREQUAL "Generic" AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "cortex-m55")
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -Os)
  endif()
endfunction()
