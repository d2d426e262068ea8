// Lists the positions that a sliding window covers in an image, as index tables for a gather or a
// scatter.
#pragma once

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {

// Returns a [stops, taps] table with the row-major image position that each tap of `window` reads
// at each placement ("stop") of the window. `extents` is the image's size, and `stops` is the
// number of placements along each axis. A tap on the padding gets the position one past the image's
// end.
std::vector<std::int32_t> tap_positions(std::span<const Sweep> window, const Shape& extents,
                                        const Shape& stops);

// Returns the number of placements of `window` along each axis of an image of size `extents`.
Shape output_extents(std::span<const Sweep> window, const Shape& extents);

}  // namespace ingot::onnx
