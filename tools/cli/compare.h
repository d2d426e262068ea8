// Compares a plan's output with the expected one.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "host/tensor.h"

namespace ingot::tools {

// How far an output may differ from the expected one. A float passes if |got - expected| <=
// absolute + relative * |expected|, and an integer only if it is equal. An element of a quantised
// output also passes if it is off by at most `steps` quantisation steps.
struct Tolerance {
  // If unset, the absolute tolerance is `kShareOfLargest` times the largest finite expected
  // magnitude, so that an output of small values is checked as closely as any other. That default
  // is capped at `kMostAbsolute`, so that one huge value, such as a mask's, cannot hide errors in
  // the other elements. If every expected value is zero, the default is `kAbsoluteForZeros`.
  std::optional<double> absolute;
  double relative = 1e-3;
  std::uint32_t steps = 0;
  // The largest expected magnitude of this output across the data sets, for the default `absolute`.
  double largest_elsewhere = 0;

  static constexpr double kShareOfLargest = 1e-3;
  static constexpr double kMostAbsolute = 1e-4;
  static constexpr double kAbsoluteForZeros = 1e-7;
};

double largest_finite_magnitude(std::span<const double> numbers);

struct Difference {
  // A message that says how many elements differ, and which one has the largest error.
  std::string text;
  // The largest error in quantisation steps. It is set only if the tensor is quantised and every
  // error is a whole number of steps.
  std::optional<std::uint32_t> steps;
};

// Returns how `got` differs from `expected`, or nothing if they agree within `tolerance`. They must
// have the same type and shape. `step_sizes` holds each element's quantisation step if the tensor
// is quantised, and is empty otherwise.
std::optional<Difference> find_difference(const Tensor& got, const Tensor& expected,
                                          const Tolerance& tolerance,
                                          std::span<const double> step_sizes = {});

// Formats the element at the row-major `index` of `tensor`, with full precision.
std::string element_text(const Tensor& tensor, std::size_t index);

}  // namespace ingot::tools
