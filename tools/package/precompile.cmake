# Added to the libraries' own builds. Nearly all of SPIRV-Tools' time would go into the same headers.
function(precompile_spirv_tools)
  target_precompile_headers(SPIRV-Tools-static PRIVATE ${CMAKE_SOURCE_DIR}/source/val/validation_state.h)
  target_precompile_headers(SPIRV-Tools-opt PRIVATE ${CMAKE_SOURCE_DIR}/source/opt/pass.h)
endfunction()

if(PROJECT_NAME STREQUAL "spirv-tools")
  cmake_language(DEFER CALL precompile_spirv_tools)
endif()
