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
  -ffp-contract=off -fno-fast-math
  $<$<CONFIG:>:-O2>)  # A project that names no build type still gets fast code.

if(INGOT_TESTS AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC otherwise spends a sixth of a large unit's time on collecting its garbage. The size is in KB.
  target_compile_options(ingot_flags INTERFACE --param=ggc-min-heapsize=786432)
endif()

# In the build with sanitizers, code that runs once is compiled at -O0, which halves its build time. The
# fuzzers' coverage counters are left out of hot loops, which they slow down without guiding the search.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  set(is_sanitized ON)
  set(no_coverage -fno-sanitize=fuzzer-no-link)
endif()

# Options for the code that runs on devices.
add_library(ingot_device_flags INTERFACE)
target_link_libraries(ingot_device_flags INTERFACE ingot_flags)
target_compile_options(ingot_device_flags INTERFACE
  -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-math-errno
  -ffunction-sections -fdata-sections)

# Parses these headers once for a library of the host. It has so few units that only Clang gains, which
# also keeps the templates that the headers instantiate.
function(ingot_precompile_for_host target)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    target_precompile_headers(${target} PRIVATE <algorithm> <filesystem> <functional> <map> <optional> <set>
      <span> <unordered_map> <variant> <flatbuffers/flatbuffers.h> <fmt/format.h> <fmt/ranges.h>)
  endif()
endfunction()

# Compiles the sources of each folder as one unit, so their private names must differ. They share
# so many templates that this is several times as fast as a file at a time.
function(ingot_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
  endforeach()
  # GCC takes an included source for a header.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# ingot_set_folder_options(<target> FOLDERS <name>... OPTIONS <option>...)
#
# Gives the units of these folders options of their own. They cannot share the target's precompiled header.
function(ingot_set_folder_options target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;OPTIONS")
  list(TRANSFORM arg_FOLDERS REPLACE ".+" "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_\\0_cxx.cxx")
  set_source_files_properties(${arg_FOLDERS} PROPERTIES COMPILE_OPTIONS "${arg_OPTIONS}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()
