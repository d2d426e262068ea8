// A plan as C, for `ingot header` and `ingot export`.
#pragma once

#include <ingot/plan.h>

#include <set>
#include <string>
#include <vector>

namespace ingot::tools {

using KernelNames = std::set<std::string_view>;

// The plan's own, and those of each set: all, int8, float32, a family or an entry.
KernelNames table_for(const Plan& plan, const std::vector<std::string>& sets);

std::string identifier_from(std::string_view name);
std::string in_capitals(std::string text);

// Macros for the sizes, the inputs and the outputs.
std::string define_sizes(const Plan& plan, const std::string& name);
// The table `NAME_kernels`, of type `ingot_kernel_table`, with `specifier` before it.
std::string define_kernels(const KernelNames& kernels, const std::string& name,
                           std::string_view specifier);
// In braces.
std::string list_bytes(std::span<const std::byte> bytes);

}  // namespace ingot::tools
