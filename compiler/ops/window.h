// Helpers for the sliding window of convolution and pooling, which moves over images of shape
// [batch, rows, columns, channels].
#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

// Throws unless `x` has rank 4, as a batch of images does, and is not empty.
void check_image(Value x);
// Throws unless the window's size, stride and dilation are positive, its padding is not negative,
// and all of them are small enough not to overflow.
void check_window(const Window& window);

// Sets "same" padding in `sweep`: the least that gives ceil(extent / stride) output positions. If
// the total is odd, the extra element goes after the input, or before it with `extra_first`.
void pad_to_same(Sweep& sweep, std::int64_t extent, bool extra_first = false);

// Returns the number of window positions along an input axis of size `extent`. With `rounds_up`,
// the last window may extend past the end padding, as long as it starts before that padding.
std::int64_t count_outputs(const Sweep& sweep, std::int64_t extent, bool rounds_up = false);
// Returns whether `result.axis` is the row or column axis, and each output along it reads only the
// input at the same position: a window of size 1, with stride 1 and no padding.
bool has_one_tap(const Window& window, const ResultAxis& result);

// Returns the fewest taps, at least `taps`, whose inputs of `channels` each fill whole groups of
// `group` elements.
std::int64_t padded_taps(std::int64_t taps, std::int64_t channels, std::int64_t group);

}  // namespace ingot
