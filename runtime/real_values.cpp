// The functions of `Runner` that convert between real numbers and the elements of a port. They read
// the scale from the plan, so they stay right when an update brings another.
#include <ingot/runner.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/math/float16.h"
#include "runtime/addresses.h"

namespace ingot {
namespace {

template <typename T>
T from_real(float x, const TensorInfo& port) {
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
float to_real(T element, const TensorInfo& port) {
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
bool with_real_type(const TensorInfo& port, auto convert) {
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

}  // namespace

Status Runner::set_input_floats(std::size_t index, std::span<const float> values) {
  if (index >= plan_.input_count())
    return {.code = Code::kNoSuchInput, .value = static_cast<std::int64_t>(plan_.input_count())};
  const TensorInfo port = plan_.input(index);
  if (port.type == Type::kFloat32) return set_input(index, values);
  std::size_t count = 1;
  for (std::size_t axis = 0; axis < port.shape.size(); ++axis) count *= input_extent(index, axis);
  if (values.size() != count)
    return {.code = Code::kWrongInputSize, .value = static_cast<std::int64_t>(count)};
  if (const Status status = check_writable(index); !status) return status;
  const std::span<std::byte> bytes = input_bytes(index);
  if (overlap(std::as_bytes(values), bytes)) return {.code = Code::kMemoryOverlaps};
  if (port.scale != 0 && std::ranges::any_of(values, [](float x) { return std::isnan(x); }))
    return {.code = Code::kInputIsNan};
  const bool is_real = with_real_type(port, [&]<typename T>(T) {
    std::ranges::transform(values, as<T>(bytes).begin(),
                           [&](float x) { return from_real<T>(x, port); });
  });
  return is_real ? Status{} : Status{.code = Code::kWrongInputType};
}

Status Runner::get_output_floats(std::size_t index, std::span<float> values) const {
  const auto position = static_cast<std::int64_t>(index);
  if (index >= plan_.output_count()) return {.code = Code::kIndexOutOfRange, .value = position};
  const TensorInfo port = plan_.output(index);
  const std::span<const std::byte> bytes = output_bytes(index);
  if (bytes.size() != port.bytes) return {.code = Code::kOutputNotBound, .value = position};
  std::size_t count = 1;
  for (std::size_t axis = 0; axis < port.shape.size(); ++axis) count *= output_extent(index, axis);
  if (overlap(std::as_bytes(values), bytes)) return {.code = Code::kMemoryOverlaps};
  const bool fits = values.size() >= count && with_real_type(port, [&]<typename T>(T) {
                      std::ranges::transform(as<const T>(bytes).first(count), values.begin(),
                                             [&](T element) { return to_real(element, port); });
                    });
  if (fits) return {};
  return {.code = Code::kWrongBuffer, .value = static_cast<std::int64_t>(count * sizeof(float))};
}

}  // namespace ingot
