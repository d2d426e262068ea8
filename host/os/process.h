// This process: its settings, its terminal and its program file.
#pragma once

#include <cstdio>
#include <filesystem>

namespace ingot {

// Makes the standard streams and the errors of writing behave alike on every system. `main` calls
// this first.
void prepare_process();

bool is_terminal(std::FILE* stream);

// Returns the path of the binary that holds this code: the `ingot` program or the Python extension
// module.
std::filesystem::path this_binary();

// Gives the memory that has been freed back to the system, where the allocator would keep it.
void return_free_memory();

}  // namespace ingot
