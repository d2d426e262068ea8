// Converts the mean and scale that the user gives into those for an image's stored pixel values,
// and refuses numbers that are clearly meant for pixels of another range.
#pragma once

#include <ingot/plan.h>

#include <optional>
#include <vector>

#include "compiler/import/options.h"

namespace ingot::tools {

// Pixel normalisation as the user states it. A pixel p, which goes from 0 for black to `range` for
// white, becomes (p - mean) * scale.
struct StatedScaling {
  std::vector<double> mean{0};
  std::vector<double> scale;  // If empty, the scale is 1 / `range`.
  // The value of a white pixel. If it is set, `mean` and `scale` are used with no plausibility
  // check.
  std::optional<double> range;

  bool operator==(const StatedScaling&) const = default;
};

// Returns the scaling for pixels stored as 0 to 255. If `stated.range` is unset, it is taken as
// 255, and the function throws if the numbers look meant for pixels from 0 to 1, as torchvision's
// are.
PixelScaling for_bytes(const StatedScaling& stated);
// Returns the scaling for pixels stored as 0 to 65535. If `stated.range` is unset, it is inferred
// as 255 or 65535, whichever makes range * scale roughly one (0.5 to 32). Throws if neither does.
PixelScaling for_16_bits(const StatedScaling& stated);

// Throws if `input` needs scaled pixels and `stated` has no scale, or if `input` takes raw integer
// pixels and `stated` has a scale.
void check_scale_is_needed(const TensorInfo& input, const StatedScaling& stated);
// Throws if `input` is quantised and the `scaled` pixels are far outside the range that it can
// represent. The check is skipped if the user gave `stated.range`.
void check_suits_quantization(const TensorInfo& input, const Tensor& scaled,
                              const StatedScaling& stated);

}  // namespace ingot::tools
