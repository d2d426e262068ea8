// Implements the conversion of pixel scalings between ranges, and their plausibility checks.
#include "tools/files/pixel_scaling.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/error.h"
#include "tools/files/convert.h"

namespace ingot::tools {
namespace {

double largest_magnitude(const std::vector<double>& numbers) {
  double largest = 0;
  for (const double number : numbers) largest = std::max(largest, std::abs(number));
  return largest;
}

// Converts a scaling stated for pixels from 0 to `from` into the equivalent one for pixels from 0
// to `to`.
PixelScaling rescaled(const StatedScaling& stated, double from, double to) {
  PixelScaling result{stated.mean, stated.scale.empty() ? std::vector{1 / from} : stated.scale};
  for (double& mean : result.mean) mean *= to / from;
  for (double& scale : result.scale) scale /= to / from;
  return result;
}

std::string as_options(const PixelScaling& scaling) {
  std::vector<std::string> scales;
  scales.reserve(scaling.scale.size());
  for (const double scale : scaling.scale)
    scales.push_back(scale == 0 ? "0" : fmt::format("1/{:g}", 1 / scale));
  return fmt::format("--mean {:g} --scale {}", fmt::join(scaling.mean, ","),
                     fmt::join(scales, ","));
}

// Throws if the mean or the scale looks meant for pixels from 0 to 1. No model subtracts a nonzero
// mean of at most 1 from a byte, or multiplies a byte by more than 1. Each number is checked
// separately, since the user may have converted only one of them.
void check_not_for_unit_range(const StatedScaling& stated) {
  const double mean = largest_magnitude(stated.mean);
  const bool is_mean_small = mean > 0 && mean <= 1;
  const bool is_scale_large = largest_magnitude(stated.scale) > (is_mean_small ? 0.1 : 1);
  if (!is_mean_small && !is_scale_large) return;
  const double scale = largest_magnitude(stated.scale);
  const bool is_deviation = scale >= 16 || (is_mean_small && is_scale_large && scale < 1);
  require(!is_deviation,
          "the scale looks like a standard deviation, and pixels are multiplied by it; write a "
          "deviation s as 1/s, and give --pixel-range 1 if the numbers are for pixels from 0 to 1");
  const PixelScaling meant{rescaled(stated, is_mean_small ? 1 : 255, 255).mean,
                           rescaled(stated, is_scale_large ? 1 : 255, 255).scale};
  fail(
      "the {} meant for pixels from 0 to 1, and pixels go to 255; give {}, or say what the numbers "
      "are for with --pixel-range 1 or --pixel-range 255",
      !is_scale_large ? "mean looks"
      : is_mean_small ? "mean and the scale look"
                      : "scale looks",
      as_options(meant));
}

}  // namespace

PixelScaling for_bytes(const StatedScaling& stated) {
  if (!stated.range) check_not_for_unit_range(stated);
  return rescaled(stated, stated.range.value_or(255), 255);
}

PixelScaling for_16_bits(const StatedScaling& stated) {
  if (stated.range) return rescaled(stated, *stated.range, 65535);
  check_not_for_unit_range(stated);
  const auto suits = [&](double range) {
    const double span = range * largest_magnitude(stated.scale);
    return span >= 0.5 && span <= 32 && largest_magnitude(stated.mean) <= range;
  };
  require(suits(255) || suits(65535),
          "it has 16 bits, and the scale does not show what a pixel p is; give --pixel-range 65535 "
          "for the stored numbers, or --pixel-range 255 for 0 to 255 with fractions");
  return rescaled(stated, suits(255) ? 255 : 65535, 65535);
}

void check_scale_is_needed(const TensorInfo& input, const StatedScaling& stated) {
  const bool takes_integers = input.scale == 0 && !is_float(input.type) &&
                              input.type != Type::kInt8 && input.type != Type::kBool;
  require(!takes_integers || stated.scale.empty(),
          "the input takes the pixels as integers, so leave out --scale and --mean");
  require(takes_integers || input.type == Type::kUint8 || !stated.scale.empty(),
          "the input is {}, so say what a pixel stands for: --scale 1/255 gives 0 to 1, and --mean "
          "127.5 --scale 1/127.5 gives -1 to 1",
          to_string(input.type));
}

void check_suits_quantization(const TensorInfo& input, const Tensor& scaled,
                              const StatedScaling& stated) {
  if (input.scale == 0 || stated.range) return;
  const auto [lowest, highest] = limits_of(input.type);
  const double low = (lowest - input.zero_point) * input.scale;
  const double high = (highest - input.zero_point) * input.scale;
  const auto [least, most] = std::ranges::minmax(scaled.values<float>());
  // Calibration may clip a few values at either end, but not by half of the quantised range.
  const double margin = (high - low) / 2;
  const double scale = (high - low) / 255;
  require(
      least >= low - margin && most <= high + margin,
      "its scaled pixels go from {:.3g} to {:.3g}, and the quantised input holds only {:.3g} to "
      "{:.3g}; {} fills that range, and --pixel-range 255 keeps your numbers and clamps",
      least, most, low, high, as_options({{(0 - low) / scale}, {scale}}));
}

}  // namespace ingot::tools
