// The kernels of custom operators on the host. An operator's code comes from a shared library, its
// host build. Without one it gets a stand-in, with which a plan opens but does not run.
//
// The kernels and the tables that these functions return last until the process ends.
#pragma once

#include <ingot/kernel.h>
#include <ingot/operator.h>

#include <filesystem>
#include <string>
#include <vector>

namespace ingot {

// What --operators names: JSON files and host builds.
using OperatorFiles = std::vector<std::filesystem::path>;

// Returns whether `name` may name a custom operator. Such a name is safe in generated C code.
bool is_operator_name(std::string_view name);
// Returns the name of the custom operator that has the kernel called `kernel`, or else nothing.
std::string_view custom_operator_of(std::string_view kernel);

// Returns the operator `name` from the first host build among `files` that has it, or null.
const ingot_operator* find_host_build(const OperatorFiles& files, std::string_view name);
// Returns the kernel of the operator `name`. It is a stand-in if `code` is null.
const Kernel& custom_kernel(std::string_view name, const ingot_operator* code);
bool is_stand_in(const Kernel& kernel);

// Returns a table of Ingot's kernels and of the custom ones among `kernels`.
KernelTable all_kernels_and(std::vector<const Kernel*> kernels);
// Returns a table of Ingot's kernels and of the custom ones that `plan` names. The bytes need not
// be a valid plan.
KernelTable kernels_to_open(std::span<const std::byte> plan, const OperatorFiles& files = {});

// Returns words such as "the custom operator 'biquad' has no host build" if any of `kernels` is a
// stand-in, and otherwise nothing.
std::string describe_stand_ins(KernelTable kernels);
inline constexpr std::string_view kHostBuildAdvice =
    "build its C code with `cc -shared -fPIC`, and give that library to --operators";

}  // namespace ingot
