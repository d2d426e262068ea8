# The program with which the benchmarks measure Ingot's start-up and memory.
add_executable(ingot-probe probe.cpp)
target_link_libraries(ingot-probe PRIVATE ingot_platform ingot_device_flags)

add_executable(ingot-units EXCLUDE_FROM_ALL units.cpp)
target_link_libraries(ingot-units PRIVATE ingot_tools)
