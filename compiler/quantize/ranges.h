// Chooses a tensor's scale and zero point from a histogram of its values.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "compiler/ir/tensor_type.h"

namespace ingot::quant {

// How integers stand for a tensor's real numbers. int16 has the zero point 0.
struct Format {
  Type type;
  Scale scale;

  // Returns the format that just covers the range from `low` to `high`, and zero.
  static Format covering(double low, double high, Type type);
  static Format of(const TensorType& type) { return {type.element, scale_of(type)}; }

  // Returns an int16 format that holds all the values of this one exactly.
  Format widened() const {
    return type == Type::kInt16 ? *this : Format{Type::kInt16, {scale.scale / 128, 0}};
  }
  TensorType for_shape(Shape shape) const {
    return {type, std::move(shape), Quantization::per_tensor(scale.scale, scale.zero_point)};
  }
  // Replaces each number with the nearest one that the format holds.
  void round(std::span<float> numbers) const;
};

// A function from a list of values to what the model makes of each.
using Lens = std::function<std::vector<float>(const std::vector<float>&)>;

// Its bins are the leading bits of floats, so it needs no range beforehand.
class Histogram {
 public:
  // Returns false if a number is NaN.
  bool add(std::span<const float> numbers);
  bool is_empty() const { return counts_.empty(); }

  Format whole_range(Type type) const;
  // Returns the format with the least squared error of rounding and clipping, as seen through
  // `lens`.
  Format best_range(Type type, const Lens& lens) const;

 private:
  std::vector<std::uint64_t> counts_;
  float low_ = 0;
  float high_ = 0;
};

}  // namespace ingot::quant
