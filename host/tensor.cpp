// Checks shapes, and converts the elements of host tensors between types.
#include "host/tensor.h"

#include <fmt/format.h>
#include <ingot/kernel.h>

#include <cmath>
#include <limits>

#include "host/error.h"
#include "kernels/math/float16.h"

namespace ingot {
namespace {

// Calls `visit` with a zero of the C++ type that stores `type`.
template <typename Visit>
auto with_storage_type(Type type, Visit visit) {
  switch (type) {
    case Type::kFloat32: return visit(float{});
    case Type::kFloat64: return visit(double{});
    case Type::kInt8: return visit(std::int8_t{});
    case Type::kInt16: return visit(std::int16_t{});
    case Type::kInt32: return visit(std::int32_t{});
    case Type::kInt64: return visit(std::int64_t{});
    case Type::kUint32: return visit(std::uint32_t{});
    case Type::kUint64: return visit(std::uint64_t{});
    case Type::kUint16:
    case Type::kFloat16: return visit(std::uint16_t{});
    case Type::kUint8:
    case Type::kBool: break;
  }
  return visit(std::uint8_t{});
}

template <typename To>
std::vector<To> convert(const Tensor& tensor) {
  return with_storage_type(tensor.type, [&]<typename From>(From) {
    std::vector<To> result;
    result.reserve(tensor.values<From>().size());
    for (const From value : tensor.values<From>()) result.push_back(static_cast<To>(value));
    return result;
  });
}

}  // namespace

std::int64_t count_elements(std::span<const std::int64_t> shape) {
  // Extents of zero are left out of the size check. An empty shape with huge other extents is then
  // rejected too, so every subset of a valid shape's axes is also a valid shape.
  Count count = 1;
  bool is_empty = false;
  for (const std::int64_t extent : shape) {
    require(extent >= 0, "the shape [{}] has a negative extent", fmt::join(shape, ", "));
    is_empty = is_empty || extent == 0;
    if (extent != 0) count = count * static_cast<std::uint64_t>(extent);
  }
  require(count.value() <= kMaxRegionBytes,
          "the shape [{}] is too large: a plan holds at most 2 GiB", fmt::join(shape, ", "));
  return is_empty ? 0 : static_cast<std::int64_t>(count.value());
}

std::string to_string(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

Tensor Tensor::from_numbers(Type type, Shape shape, std::span<const double> values) {
  require(type != Type::kFloat16, "float16 values are not supported here; use float32");
  return with_storage_type(type, [&]<typename T>(T) {
    std::vector<T> converted;
    for (const double value : values) {
      if constexpr (std::integral<T>) {
        const double end =
            type == Type::kBool ? 2 : std::ldexp(1.0, std::numeric_limits<T>::digits);
        require(value == std::floor(value) &&
                    value >= static_cast<double>(std::numeric_limits<T>::min()) && value < end,
                "{} cannot hold the value {}", to_string(type), value);
      }
      converted.push_back(static_cast<T>(value));
    }
    return Tensor{type, std::move(shape), to_bytes(converted)};
  });
}

std::vector<double> Tensor::numbers() const {
  std::vector<double> result = convert<double>(*this);
  if (type == Type::kFloat16) {
    for (double& value : result)
      value = kernels::widen(kernels::Float16{static_cast<std::uint16_t>(value)});
  }
  return result;
}

std::vector<std::int64_t> Tensor::integers() const {
  require(!is_float(type), "expected integers, not {}", to_string(type));
  return convert<std::int64_t>(*this);
}

}  // namespace ingot
