// Finds where max pooling takes each of its results from.
#pragma once

#include <functional>
#include <span>
#include "compiler/ir/graph.h"

namespace ingot {

// Gives one axis's term of the number that identifies a maximum. The maximum lies at `position` of
// the input along the window's `axis`, under the window's `tap`.
using PlaceTerm =
    std::function<std::int64_t(std::size_t axis, std::int64_t position, std::int64_t tap)>;

// Slides `window` over the axes of `x` from `first_axis` on, so that the result has `shape`.
// Returns, as int32, the sum of the `term`s of the first maximum of each window, in row-major
// order.
Value places_of_maxima(Value x, std::size_t first_axis, std::span<const Sweep> window,
                       const Shape& shape, const PlaceTerm& term);

}  // namespace ingot
