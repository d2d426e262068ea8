// The register tile of the float32 matrix product on a microcontroller, which convolution uses too.
#pragma once

#include <array>

#include "kernels/matmul/packings.h"

namespace ingot::kernels::matmul {

inline constexpr bool kHasMcuFloats = mcu::kIsa == Isa::kDsp || mcu::kIsa == Isa::kHelium;

// Accumulators for up to two rows of A and one panel of kMcuFloatWidth columns of B.
class McuFloatSums {
 public:
  // Accumulates the products of `count` inputs from each row with `count` rows of the panel
  // `weights`. The second row's inputs start `distance` elements after the first row's, and
  // a distance of 0 means that there is no second row. Only the first `columns` columns matter.
  void add(const float* inputs, std::size_t distance, const float* weights, std::uint32_t count,
           std::uint32_t columns);
  // The same for the first column alone, whose weights are contiguous.
  void add_column(const float* inputs, std::size_t distance, const float* weights,
                  std::uint32_t count);
  const float* row(std::size_t index) const { return &sums_[index * kMcuFloatWidth]; }
  float at(std::size_t row, std::size_t column) const {
    return sums_[row * kMcuFloatWidth + column];
  }

 private:
  std::array<float, std::size_t{2} * kMcuFloatWidth> sums_{};
};

}  // namespace ingot::kernels::matmul
