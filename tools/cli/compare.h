// Compares a plan's output with the expected one.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "host/tensor.h"

namespace ingot::tools {

// A float passes if |got - expected| <= absolute + relative * |expected|. Integers must be equal.
// A quantised element may be off by `steps` more.
struct Tolerance {
  // If unset, it is `kShareOfLargest` of the output's largest finite magnitude, so that an output
  // of small values is checked as closely as any other. It is then at most `kMostAbsolute`, so that
  // one huge value, such as a mask's, hides no error in the others. An output of zeros has no
  // scale.
  std::optional<double> absolute;
  double relative = 1e-3;
  std::uint32_t steps = 0;
  // The largest magnitude that is expected of this output in other sets.
  double largest_elsewhere = 0;

  static constexpr double kShareOfLargest = 1e-3;
  static constexpr double kMostAbsolute = 1e-4;
  static constexpr double kAbsoluteForZeros = 1e-7;
};

double largest_finite_magnitude(std::span<const double> numbers);

struct Difference {
  // Says how many elements differ, and which does most.
  std::string text;
  // If the tensor is quantised and each error is a whole number of steps: the largest such number.
  std::optional<std::uint32_t> steps;
};

// Requires equal types and shapes. `step_sizes` has a size for each element of a quantised tensor,
// and is empty for any other.
std::optional<Difference> find_difference(const Tensor& got, const Tensor& expected,
                                          const Tolerance& tolerance,
                                          std::span<const double> step_sizes = {});

// One element in row-major order, with all its digits.
std::string element_text(const Tensor& tensor, std::size_t index);

}  // namespace ingot::tools
