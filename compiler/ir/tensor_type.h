// The type of a tensor in the graph: its element type, shape and optional quantisation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "host/error.h"
#include "host/tensor.h"

namespace ingot {

// An integer q represents the real number scale * (q - zero_point). There is either one scale and
// zero point for the whole tensor, or one pair for each position along `axis`.
struct Quantization {
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  std::size_t axis = 0;

  static Quantization per_tensor(float scale, std::int32_t zero_point) {
    return {{scale}, {zero_point}};
  }
  bool is_per_tensor() const { return scales.size() == 1; }
  bool operator==(const Quantization&) const = default;
};

struct TensorType {
  Type element = Type::kFloat32;
  Shape shape;
  // The real numbers that the integers represent. Integer operations do not read this, because they
  // carry their own integer parameters.
  std::optional<Quantization> quantization;

  std::int64_t count() const { return count_elements(shape); }
  std::size_t bytes() const { return static_cast<std::size_t>(count()) * element_bytes(element); }

  // Returns the type that these elements have after being rearranged into the shape `other`.
  // Per-tensor quantisation is kept, and per-axis quantisation is dropped.
  TensorType moved_to(Shape other) const {
    const bool keeps = quantization && quantization->is_per_tensor();
    return {element, std::move(other), keeps ? quantization : std::nullopt};
  }
  bool operator==(const TensorType&) const = default;
};

// Per-tensor quantisation: one scale and one zero point.
struct Scale {
  float scale;
  std::int32_t zero_point;
};

inline const Quantization& quantization_of(const TensorType& type) {
  if (!type.quantization)
    fail("its {} tensor of shape {} has no scale", to_string(type.element), to_string(type.shape));
  return *type.quantization;
}

inline Scale scale_of(const TensorType& type) {
  const Quantization& quantization = quantization_of(type);
  require(quantization.is_per_tensor(), "its {} tensor of shape {} must have one scale",
          to_string(type.element), to_string(type.shape));
  return {quantization.scales[0], quantization.zero_points[0]};
}

}  // namespace ingot
