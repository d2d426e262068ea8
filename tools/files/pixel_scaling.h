// Turns a mean and a scale as the user states them into those for an image's stored pixels, and
// refuses numbers that are plainly meant for pixels of another range.
#pragma once

#include <ingot/plan.h>

#include <optional>
#include <vector>

#include "compiler/import/options.h"

namespace ingot::tools {

// A pixel p, from 0 for black to `range` for white, stands for (p - mean) * scale.
struct StatedScaling {
  std::vector<double> mean{0};
  std::vector<double> scale;  // If empty, it is one over the range.
  // If set, the numbers are taken as they are, however odd they look.
  std::optional<double> range;

  bool operator==(const StatedScaling&) const = default;
};

// For pixels stored as 0 to 255, which is also the default range. Throws if the numbers look meant
// for pixels from 0 to 1, as torchvision's are.
PixelScaling for_bytes(const StatedScaling& stated);
// For pixels stored as 0 to 65535. The default range is 255 or 65535, whichever the scale brings to
// a few units, as 1/255 and 1/65535 do. Throws if it does that for neither.
PixelScaling for_16_bits(const StatedScaling& stated);

// Throws if the input needs a scale and has none, or takes plain integers and has one.
void check_scale_is_needed(const TensorInfo& input, const StatedScaling& stated);
// Throws if the scaled pixels lie far outside what a quantised input can hold.
void check_suits_quantization(const TensorInfo& input, const Tensor& scaled,
                              const StatedScaling& stated);

}  // namespace ingot::tools
