// Finds the kernel for an operation in the kernel catalogue. A kernel is identified by its
// parameter table (a FlatBuffers type such as `fb::Reduce`), its function name and its types.
#pragma once

#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"
#include "kernels/catalog/catalog.h"

namespace ingot {

// The element types of a kernel's first few inputs and of its result.
struct Signature {
  std::vector<Type> inputs;
  Type result;

  static Signature of(const Node& node);
};

// Returns the unsigned integer type of the same size as `type`. Kernels that only move elements
// have entries for the unsigned types only.
Type bits_of(Type type);

// Both functions look up a kernel. If none matches, `find_kernel_in` returns null and `kernel_in`
// throws an `Error` that names the function and the types. `function` may be empty if the kernels
// of the parameter table all compute the same function.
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

// Throws if there is no such kernel. Builders call this so that an unsupported type is reported
// during import, together with the name of the model's node.
template <typename Params>
void require_kernel_for(const Signature& types, std::string_view function = {}) {
  kernel_for<Params>(types, function);
}

}  // namespace ingot
