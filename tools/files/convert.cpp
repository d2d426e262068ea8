// Implements the conversions of a tensor for a plan's input: quantisation and changes of width.
#include "tools/files/convert.h"

#include <algorithm>
#include <cmath>

#include "host/error.h"
#include "host/lengths.h"
#include "host/print.h"
#include "tools/files/plan_file.h"

namespace ingot::tools {
namespace {

bool is_integer(Type type) { return !is_float(type) && type != Type::kBool; }

Tensor quantized(const TensorInfo& input, const Tensor& tensor, std::string_view subject,
                 Notes& notes) {
  const auto [lowest, highest] = limits_of(input.type);
  std::vector<double> numbers = tensor.numbers();
  std::size_t clamped = 0;
  for (double& number : numbers) {
    require(!std::isnan(number), "{} holds NaN, which the quantised input '{}' cannot", subject,
            printable(input.name));
    const double steps =
        std::nearbyint(static_cast<double>(static_cast<float>(number) / input.scale)) +
        input.zero_point;
    number = std::clamp(steps, lowest, highest);
    clamped += number != steps;
  }
  notes.push_back(fmt::format(
      "{} is quantised to {} with scale {} and zero point {}{}", subject, to_string(input.type),
      input.scale, input.zero_point,
      clamped == 0 ? ""
                   : fmt::format("; {} of {} lay outside its range, and were clamped",
                                 with_commas(clamped), count_of(numbers.size(), "value"))));
  return Tensor::from_numbers(input.type, tensor.shape, numbers);
}

Tensor narrowed(const Tensor& tensor, std::string_view subject, Notes& notes) {
  const std::vector<double> numbers = tensor.numbers();
  for (const double number : numbers) {
    require(std::isinf(number) || !std::isinf(static_cast<float>(number)),
            "{} holds {}, which is beyond float32", subject, number);
  }
  if (tensor.type == Type::kFloat64)
    notes.push_back(fmt::format("{} is float64, and is rounded to float32", subject));
  return Tensor::from_numbers(Type::kFloat32, tensor.shape, numbers);
}

Tensor resized(Type type, const Tensor& tensor, std::string_view subject) {
  const std::vector<double> numbers = tensor.numbers();
  for (const double number : numbers) {
    require(std::abs(number) < 0x1p53, "{} holds a number too large to convert; save it as {}",
            subject, to_string(type));
  }
  try {
    return Tensor::from_numbers(type, tensor.shape, numbers);
  } catch (const Error& error) {
    fail("{} cannot be converted: {}", subject, error.what());
  }
}

}  // namespace

std::pair<double, double> limits_of(Type type) {
  const double span = std::ldexp(1.0, 8 * static_cast<int>(element_bytes(type)));
  const double lowest = to_string(type).starts_with("int") ? -span / 2 : 0;
  return {lowest, lowest + span - 1};
}

void check_matches(const TensorInfo& port, std::string_view role, const Tensor& tensor,
                   std::string_view subject) {
  const bool is_shape = !has_fixed_axes_of(port, tensor.shape);
  if (tensor.type == port.type && !is_shape) return;
  fail("{} has the wrong {} for {} '{}': it holds {}, and the plan needs {}; {}", subject,
       is_shape ? "shape" : "type", role, printable(port.name), describe(tensor.type, tensor.shape),
       describe(port),
       is_shape ? "reshape the array, or if the model has free dimensions, compile it with --shape"
       : is_float(tensor.type) && port.type == Type::kInt16 && port.scale == 0
           ? "if it is a sound from -1 to 1, multiply it by 32767, and convert it with "
             "astype('int16')"
           : fmt::format("convert it with astype('{}'){}", to_string(port.type),
                         port.scale != 0 ? ", or give the real numbers as floats" : ""));
}

Tensor convert_for(const TensorInfo& input, std::size_t index, Tensor tensor,
                   std::string_view subject, Notes& notes) {
  Shape batch_of_one = tensor.shape;
  batch_of_one.insert(batch_of_one.begin(), 1);
  if (has_fixed_axes_of(input, batch_of_one)) tensor.shape = batch_of_one;
  if (has_fixed_axes_of(input, tensor.shape) && tensor.type != input.type) {
    if (is_float(tensor.type) && is_integer(input.type) && input.scale != 0) {
      tensor = quantized(input, tensor, subject, notes);
    } else if (is_float(tensor.type) && input.type == Type::kFloat32) {
      tensor = narrowed(tensor, subject, notes);
    } else if (is_integer(tensor.type) && is_integer(input.type) && input.scale == 0) {
      tensor = resized(input.type, tensor, subject);
    }
  }
  check_matches(input, fmt::format("input {}", index), tensor, subject);
  return tensor;
}

}  // namespace ingot::tools
