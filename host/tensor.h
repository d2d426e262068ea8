// Tensors on the host.
#pragma once

#include <ingot/type.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/bytes.h"

namespace ingot {

using Shape = std::vector<std::int64_t>;

// The product of the extents. Throws if one is negative or the product is beyond any plan.
std::int64_t count_elements(std::span<const std::int64_t> shape);

// Such as "[1, 3, 224, 224]".
std::string to_string(const Shape& shape);

constexpr bool is_float(Type type) {
  return type == Type::kFloat16 || type == Type::kFloat32 || type == Type::kFloat64;
}

// Dense and row-major.
struct Tensor {
  Type type = Type::kFloat32;
  Shape shape;
  Bytes bytes;

  template <typename T>
  static Tensor of(Shape shape, const std::vector<T>& values) {
    return {type_of<T>(), std::move(shape), to_bytes(values)};
  }
  // Converts each value. Throws if an integer type cannot hold one exactly.
  static Tensor from_numbers(Type type, Shape shape, std::span<const double> values);

  // Requires the tensor's own type.
  template <typename T>
  std::span<const T> values() const {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  template <typename T>
  std::vector<T> to_vector() const {
    return {values<T>().begin(), values<T>().end()};
  }
  // The elements of any type. Integers beyond 2^53 are rounded.
  std::vector<double> numbers() const;
  // The elements of an integer or bool tensor. Throws for floats.
  std::vector<std::int64_t> integers() const;

  bool operator==(const Tensor&) const = default;
};

}  // namespace ingot
