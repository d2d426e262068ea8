// Helpers that add small constants to a graph, and that inspect the values of constants.
#pragma once

#include <optional>

#include "compiler/ir/graph.h"

namespace ingot {

Value scalar(Graph& graph, Type type, double value);

// Adds a scalar constant with the same element type, and in the same graph, as `like`.
Value scalar(Value like, double value);

// Adds the int64 constant [0, 1, ..., count - 1].
Value positions(Graph& graph, std::int64_t count);

// If `x` is a constant whose elements all have the same bits, returns that value as a number.
std::optional<double> uniform_value(Value x);

// Returns whether `x` is a float32 constant that contains an infinity or a NaN.
bool has_non_finite(Value x);

}  // namespace ingot
