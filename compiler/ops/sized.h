// The builders that take extents or positions as sizes. With constants and a plain tensor, each
// does what the ordinary builder of the same name does.
#pragma once

#include "compiler/ops/bounded.h"
#include "compiler/ops/pad.h"

namespace ingot::sized {

// One extent may be the constant -1.
Value reshape(Value x, Sizes extents);
Value squeeze(Value x, const Shape& axes);
// Drops every axis of extent 1. Throws if a length could make another axis so short.
Value squeeze_all(Value x);
Value tile(Value x, const Sizes& repeats);
Value broadcast_to(Value x, Sizes extents);

// Takes `count` positions along `axis`, from `start` on. A run fails if they are outside the axis.
Value slice(Value x, std::size_t axis, const Size& start, const Size& count, std::int64_t step = 1);
Value slice_between(Value x, std::size_t axis, const Size& start, const Size& stop,
                    std::int64_t step);
// Returns `position` as counted from the start of an axis of `extent`, if it is negative.
Size from_start(const Size& position, const Size& extent);

Value pad(Value x, const Sizes& before, const Sizes& after, Value value);
// The axes that are padded must be fixed.
Value pad(Value x, const Sizes& before, const Sizes& after, Border border);

// Returns the integers from `start` to before `stop` that are `step` apart.
Value range(Graph& graph, const Size& start, const Size& stop, std::int64_t step, Type type);

// Returns the values and the int64 positions of the `k` largest or smallest elements along `axis`.
Values top_k(Value x, std::int64_t axis, const Size& k, bool takes_largest = true);

// Returns the one extent that `a` and `b` must have, which a run checks if they could differ.
Size same_extent(Graph& graph, const Size& a, const Size& b);

// Returns the lowest or the highest scalar of the element type of `like`.
Value extreme_of(Value like, bool is_highest);

}  // namespace ingot::sized
