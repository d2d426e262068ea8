#pragma once

#include <optional>
#include <string>

#include "compiler/tensor.h"

namespace ingot::tools {

// A float passes if |got - expected| <= absolute + relative * |expected|. Integers must be equal.
struct Tolerance {
  double absolute = 1e-4;
  double relative = 1e-3;
};

// Says how many elements differ and which does most, if any does. Requires equal types and shapes.
std::optional<std::string> find_difference(const Tensor& got, const Tensor& expected,
                                           const Tolerance& tolerance);

// One element in row-major order, with all its digits.
std::string element_text(const Tensor& tensor, std::size_t index);

}  // namespace ingot::tools
