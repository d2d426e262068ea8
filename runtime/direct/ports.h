// The inputs and outputs of a direct export. Each function does what its namesake in `Runner` does.
#pragma once

#include <cstring>

#include "runtime/reals.h"

namespace ingot::direct {

struct Axis {
  std::uint32_t most;
  const std::byte* length;  // The uint32 that holds the extent of a bounded axis, or null.

  std::uint32_t extent() const {
    std::uint32_t value = most;
    if (length != nullptr) std::memcpy(&value, length, sizeof value);
    return std::min(value, most);
  }
};

struct Port {
  std::span<const std::byte> bytes;  // An output may be a constant.
  Encoding encoding;
  std::uint32_t most_elements;
  std::span<const Axis> axes;  // Empty unless the plan has lengths.

  std::span<std::byte> as_input() const {
    return {const_cast<std::byte*>(bytes.data()), bytes.size()};
  }
  std::size_t count() const {
    std::size_t product = axes.empty() ? most_elements : 1;
    for (const Axis& axis : axes) product *= axis.extent();
    return product;
  }
};

struct Length {
  std::byte* value;
  std::uint32_t least;
  std::uint32_t most;
};

constexpr Status failure(Code code, std::size_t value) {
  return {.code = code, .value = static_cast<std::int64_t>(value)};
}

struct EntryPoint {
  std::span<const Port> inputs;
  std::span<const Port> outputs;
  std::span<const Length> lengths;
  Status (*run)();

  void* input(std::size_t index) const {
    return index < inputs.size() ? inputs[index].as_input().data() : nullptr;
  }
  const void* output(std::size_t index) const {
    return index < outputs.size() ? outputs[index].bytes.data() : nullptr;
  }

  Status set_input(std::size_t index, const void* data, std::size_t bytes) const {
    if (index >= inputs.size()) return failure(Code::kNoSuchInput, inputs.size());
    const Port& port = inputs[index];
    if (bytes != port.count() * element_bytes(port.encoding.type))
      return failure(Code::kWrongInputSize, port.count());
    if (bytes != 0) std::memmove(port.as_input().data(), data, bytes);
    return {};
  }

  [[gnu::always_inline]] Status set_input_floats(std::size_t index,
                                                 std::span<const float> values) const {
    if (index >= inputs.size()) return failure(Code::kNoSuchInput, inputs.size());
    const Port& port = inputs[index];
    if (port.encoding.type == Type::kFloat32)
      return set_input(index, values.data(), values.size_bytes());
    if (values.size() != port.count()) return failure(Code::kWrongInputSize, port.count());
    return write_reals(values, port.encoding, port.as_input());
  }

  [[gnu::always_inline]] Status get_output_floats(std::size_t index,
                                                  std::span<float> values) const {
    if (index >= outputs.size()) return failure(Code::kIndexOutOfRange, index);
    return read_reals(outputs[index].bytes, outputs[index].count(), outputs[index].encoding,
                      values);
  }

  Status set_length(std::size_t index, std::uint32_t value) const {
    if (index >= lengths.size()) return failure(Code::kNoSuchLength, lengths.size());
    const Length& length = lengths[index];
    if (value < length.least || value > length.most) {
      return length_out_of_range(
          static_cast<std::int32_t>(std::min<std::uint32_t>(value, INT32_MAX)),
          value < length.least ? length.least : length.most);
    }
    std::memcpy(length.value, &value, sizeof value);
    return {};
  }

  std::uint32_t output_extent(std::size_t index, std::size_t axis) const {
    const bool exists = index < outputs.size() && axis < outputs[index].axes.size();
    return exists ? outputs[index].axes[axis].extent() : 0;
  }
};

}  // namespace ingot::direct
