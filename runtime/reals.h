// Converts between real numbers and the elements of a port. The functions are inline, so that a
// direct export, whose ports are constants, has code only for their types.
#pragma once

#include <ingot/status.h>
#include <ingot/type.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/math/float16.h"
#include "runtime/addresses.h"

namespace ingot {

// How a port's elements stand for numbers. A scale of zero means that they are not quantised.
struct Encoding {
  Type type;
  float scale;
  std::int32_t zero_point;
};

template <typename T>
T from_real(float x, const Encoding& port) {
  if constexpr (std::is_same_v<T, float>) {
    return x;
  } else if constexpr (std::is_same_v<T, kernels::Float16>) {
    return kernels::halve(x);
  } else {
    using Limits = std::numeric_limits<T>;
    const float steps = std::rint(x / port.scale) + static_cast<float>(port.zero_point);
    return steps >= static_cast<float>(Limits::max())   ? Limits::max()
           : steps >= static_cast<float>(Limits::min()) ? static_cast<T>(steps)
                                                        : Limits::min();
  }
}

template <typename T>
float to_real(T element, const Encoding& port) {
  if constexpr (std::is_same_v<T, float>) {
    return element;
  } else if constexpr (std::is_same_v<T, kernels::Float16>) {
    return kernels::widen(element);
  } else {
    return (static_cast<float>(element) - static_cast<float>(port.zero_point)) * port.scale;
  }
}

// Calls `convert` with an element of the port's type. Returns false if that is no real number, as
// an index, a label or a sample of PCM is not.
[[gnu::always_inline]] inline bool with_real_type(const Encoding& port, auto convert) {
  if (port.scale == 0 && port.type != Type::kFloat32 && port.type != Type::kFloat16) return false;
  switch (port.type) {
    case Type::kFloat32: convert(float{}); return true;
    case Type::kFloat16: convert(kernels::Float16{}); return true;
    case Type::kInt8: convert(std::int8_t{}); return true;
    case Type::kUint8: convert(std::uint8_t{}); return true;
    case Type::kInt16: convert(std::int16_t{}); return true;
    case Type::kUint16: convert(std::uint16_t{}); return true;
    case Type::kInt32: convert(std::int32_t{}); return true;
    default: return false;
  }
}

// Writes `values` to the start of `bytes`, which must have room for them.
[[gnu::always_inline]] inline Status write_reals(std::span<const float> values,
                                                 const Encoding& port, std::span<std::byte> bytes) {
  if (overlap(std::as_bytes(values), bytes)) return {.code = Code::kMemoryOverlaps};
  if (port.scale != 0 && std::ranges::any_of(values, [](float x) { return std::isnan(x); }))
    return {.code = Code::kInputIsNan};
  const bool is_real = with_real_type(port, [&]<typename T>(T) {
    std::ranges::transform(values, reinterpret_cast<T*>(bytes.data()),
                           [&](float x) { return from_real<T>(x, port); });
  });
  return is_real ? Status{} : Status{.code = Code::kWrongInputType};
}

// Reads the first `count` elements of `bytes` into `values`.
[[gnu::always_inline]] inline Status read_reals(std::span<const std::byte> bytes, std::size_t count,
                                                const Encoding& port, std::span<float> values) {
  if (overlap(std::as_bytes(values), bytes)) return {.code = Code::kMemoryOverlaps};
  const bool fits =
      values.size() >= count && with_real_type(port, [&]<typename T>(T) {
        std::ranges::transform(std::span(reinterpret_cast<const T*>(bytes.data()), count),
                               values.begin(), [&](T element) { return to_real(element, port); });
      });
  if (fits) return {};
  return {.code = Code::kWrongBuffer, .value = static_cast<std::int64_t>(count * sizeof(float))};
}

}  // namespace ingot
