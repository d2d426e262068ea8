// Finds the kernel for an operation in the catalogue, by its parameter table, function and types.
#pragma once

#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"
#include "kernels/catalog/catalog.h"

namespace ingot {

// The types of a kernel's leading inputs and of its result.
struct Signature {
  std::vector<Type> inputs;
  Type result;

  static Signature of(const Node& node);
};

// The unsigned type of the same size. A kernel that only moves elements has entries for those
// alone.
Type bits_of(Type type);

// `function` may be empty if the parameter table has only one. The first of these gives null if
// there is no such kernel, and the second throws an `Error` that names the function and the types.
const Kernel* find_kernel_in(ParamsId params, const Signature& types, std::string_view function);
const Kernel& kernel_in(ParamsId params, const Signature& types, std::string_view function);

template <typename Params>
bool has_kernel_for(const Signature& types, std::string_view function = {}) {
  return find_kernel_in(params_id<Params>(), types, function) != nullptr;
}

template <typename Params>
const Kernel& kernel_for(const Signature& types, std::string_view function = {}) {
  return kernel_in(params_id<Params>(), types, function);
}

template <typename Params>
const Kernel& kernel_for(const Node& node, std::string_view function = {}) {
  return kernel_for<Params>(Signature::of(node), function);
}

// For builders, so that an unsupported type is refused on import with the node's name.
template <typename Params>
void require_kernel_for(const Signature& types, std::string_view function = {}) {
  kernel_for<Params>(types, function);
}

}  // namespace ingot
