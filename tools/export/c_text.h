// Generates the C declarations that describe a plan, for `ingot header` and `ingot export`.
#pragma once

#include <ingot/plan.h>

#include <set>
#include <string>
#include <vector>

namespace ingot::tools {

using KernelNames = std::set<std::string_view>;

// Returns the names of the kernels that the plan uses, plus the kernels in each of `sets`. A set is
// "all", "int8", "int16", "float32", "coded", the name of a kernel family or the name of one
// kernel.
KernelNames table_for(const Plan& plan, const std::vector<std::string>& sets);

// Returns the names of the custom operators that some of `kernels` stand for.
std::vector<std::string> operators_among(const KernelNames& kernels);

std::string identifier_from(std::string_view name);
std::string in_capitals(std::string text);

// Returns C macros for the plan's memory sizes and for the type and shape of each input and output.
std::string define_sizes(const Plan& plan, const std::string& name);
std::string declare_kernels(const KernelNames& kernels);
// Returns C code that defines the `ingot_kernel_table` named `NAME_kernels`, where NAME is `name`.
// `specifier`, such as "static ", is put before the definition.
std::string define_kernels(const KernelNames& kernels, const std::string& name,
                           std::string_view specifier);
// Returns `bytes` as a C array initialiser, including the braces.
std::string list_bytes(std::span<const std::byte> bytes);
// The same for an array of `std::byte`, where that type is called `B`.
std::string list_std_bytes(std::span<const std::byte> bytes);

}  // namespace ingot::tools
