# The plan's format. Reading it is part of the runtime's library.
ingot_add_schemas(ingot_plan_schema format/plan.fbs)
ingot_add_to_unit(fast header.cpp)
ingot_add_to_unit(small structure.cpp)

if(has_os AND (INGOT_HOST_TOOLS OR INGOT_TESTS))
  # The writer needs nothing of the compiler, so tests on the Linux boards can make plans too.
  add_library(ingot_writer STATIC write.cpp)
  add_dependencies(ingot_writer ingot_plan_schema)
  target_link_libraries(ingot_writer PUBLIC ingot_runtime ingot_flags)
endif()
if(INGOT_HOST_TOOLS)
  ingot_add_schemas(ingot_outline_schema format/outline.fbs)
endif()
