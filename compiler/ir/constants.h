// Makes small constants in a graph, and asks about the values of constants.
#pragma once

#include <optional>

#include "compiler/ir/graph.h"

namespace ingot {

Value scalar(Graph& graph, Type type, double value);

// Of the type of `like`.
Value scalar(Value like, double value);

// The int64 list 0, 1, ..., count - 1.
Value positions(Graph& graph, std::int64_t count);

// The one number in all of a constant's elements, if there is one.
std::optional<double> uniform_value(Value x);

// Whether it is a float32 constant that holds an infinity or a NaN.
bool has_non_finite(Value x);

}  // namespace ingot
