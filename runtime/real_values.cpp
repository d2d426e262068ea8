// The functions of `Runner` that convert between real numbers and the elements of a port. They read
// the scale from the plan, so they stay right when an update brings another.
#include <ingot/runner.h>

#include "runtime/reals.h"

namespace ingot {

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
  return write_reals(values, {port.type, port.scale, port.zero_point}, input_bytes(index));
}

Status Runner::get_output_floats(std::size_t index, std::span<float> values) const {
  const auto position = static_cast<std::int64_t>(index);
  if (index >= plan_.output_count()) return {.code = Code::kIndexOutOfRange, .value = position};
  const TensorInfo port = plan_.output(index);
  const std::span<const std::byte> bytes = output_bytes(index);
  if (bytes.size() != port.bytes) return {.code = Code::kOutputNotBound, .value = position};
  std::size_t count = 1;
  for (std::size_t axis = 0; axis < port.shape.size(); ++axis) count *= output_extent(index, axis);
  return read_reals(bytes, count, {port.type, port.scale, port.zero_point}, values);
}

}  // namespace ingot
