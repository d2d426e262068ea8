// What convolution and pooling share: a window that moves over images of [batch, rows, columns,
// channels].
#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

// Throws unless `x` is a batch of images and is not empty.
void check_image(Value x);
// Throws unless the numbers make sense and are small enough to compute with.
void check_window(const Window& window);

// Sets the least padding with which the output has `extent / stride` positions, rounded up. An odd
// one goes after the input unless `extra_first`.
void pad_to_same(Sweep& sweep, std::int64_t extent, bool extra_first = false);

// The positions that the window takes along an axis of `extent`. With `rounds_up`, a last window
// may hang over the end of the padding, as long as it starts before the padding.
std::int64_t count_outputs(const Sweep& sweep, std::int64_t extent, bool rounds_up = false);
// Whether the axis is the rows or the columns, and each output on it reads just the input in its
// place.
bool has_one_tap(const Window& window, const ResultAxis& result);

}  // namespace ingot
