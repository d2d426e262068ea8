add_executable(ingot-probe probe.cpp)
target_link_libraries(ingot-probe PRIVATE ingot_platform ingot_device_flags)
