// `Tensor`, an array with a type and a shape that owns its bytes, for use in host code.
#pragma once

#include <ingot/type.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/bytes.h"

namespace ingot {

using Shape = std::vector<std::int64_t>;

// Returns the number of elements in a tensor of `shape`. Throws if an extent is negative, or if the
// number is too large for a plan, which can address 2 GiB.
std::int64_t count_elements(std::span<const std::int64_t> shape);

// Formats `shape` as in "[1, 3, 224, 224]".
std::string to_string(const Shape& shape);

constexpr bool is_float(Type type) {
  return type == Type::kFloat16 || type == Type::kFloat32 || type == Type::kFloat64;
}

// A tensor whose elements are stored densely, in row-major order.
struct Tensor {
  Type type = Type::kFloat32;
  Shape shape;
  Bytes bytes;

  template <typename T>
  static Tensor of(Shape shape, const std::vector<T>& values) {
    return {type_of<T>(), std::move(shape), to_bytes(values)};
  }
  // Makes a tensor by converting each of `values` to `type`. Throws if an integer type cannot hold
  // a value exactly, or if `type` is float16.
  static Tensor from_numbers(Type type, Shape shape, std::span<const double> values);

  // Returns the elements without copying them. `T` must be the C++ type of the tensor's elements.
  template <typename T>
  std::span<const T> values() const {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  template <typename T>
  std::vector<T> to_vector() const {
    return {values<T>().begin(), values<T>().end()};
  }
  // Returns the elements as doubles, whatever the tensor's type. Integers beyond 2^53 are rounded.
  std::vector<double> numbers() const;
  // Returns the elements of an integer or bool tensor as int64. Throws for a float tensor.
  std::vector<std::int64_t> integers() const;

  bool operator==(const Tensor&) const = default;
};

}  // namespace ingot
