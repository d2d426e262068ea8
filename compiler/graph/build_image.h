// The builders for images, which are [batch, rows, columns, channels]; see "build.h".
#pragma once

#include "compiler/graph/build.h"

namespace ingot {

// Throws unless the numbers make sense and are small enough to compute with.
void check_window(const Window& window);

// Sets the least padding with which the output has `extent / stride` positions, rounded up. An odd
// one goes after the input unless `extra_first`.
void pad_to_same(Sweep& sweep, std::int64_t extent, bool extra_first = false);

// The weights are [outputs, tap rows, tap columns, inputs of a group], and give the window its
// taps. The bias may be null.
Value convolve(Value x, Value weights, Value bias, op::Conv conv);
// The same operands, for a result of `rows` x `columns` that starts `before` into the full one.
Value convolve_transposed(Value x, Value weights, Value bias, op::Conv conv, std::int64_t rows,
                          std::int64_t columns);

// With `rounds_up`, a last window may hang over the padding, if it starts before that.
Value pool(Value x, op::Pool pool, bool rounds_up = false);

// Bilinear, by a table for the rows and one for the columns.
Value resize(Value x, op::Resize resize);

// The rest take tensors of any rank.

// The positions on one axis, in the order given.
Value pick(Value x, std::size_t axis, const Shape& positions);

// With the one element of `value`. A negative amount cuts elements off.
Value pad(Value x, const Shape& before, const Shape& after, Value value);

// What lies before a b c: a a, c b, b a, or b c.
enum class Border : std::uint8_t { kEdge, kReflect, kSymmetric, kWrap };
Value pad(Value x, const Shape& before, const Shape& after, Border border);

}  // namespace ingot
