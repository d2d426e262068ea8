# The types that all of Ingot shares. They are part of the runtime's library.
ingot_add_to_unit(fast count.cpp crc32.cpp crc32_instructions.cpp status.cpp type.cpp)
