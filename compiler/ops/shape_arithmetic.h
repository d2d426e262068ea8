// Reads the small integer tensors of a model's shape arithmetic as sizes, by following the nodes
// that compute them back to constants and unknowns.
#pragma once

#include "compiler/ops/size.h"

namespace ingot {

// Returns the elements of `x`, or nothing if one of them depends on data other than lengths.
std::optional<Sizes> find_sizes(Value x);

// The same for any integers. One that depends on data is clamped to a very wide range.
Sizes sizes_from(Value x);

// Returns `x` as a constant if it is one whatever the lengths, as the last extent of a shape may
// be. Otherwise returns `x` itself.
Value settled(Value x);

// Returns a vector of `type` with these elements.
Value vector_of(Graph& graph, const Sizes& sizes, Type type);

}  // namespace ingot
