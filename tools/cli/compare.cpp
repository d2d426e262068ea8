#include "tools/cli/compare.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tools/text/print.h"

namespace ingot::tools {
namespace {

std::span<const std::byte> element_at(const Tensor& tensor, std::size_t index) {
  const std::size_t bytes = element_bytes(tensor.type);
  return std::span(tensor.bytes).subspan(index * bytes, bytes);
}

bool is_close(double got, double expected, const Tolerance& tolerance) {
  if (!std::isfinite(expected)) return got == expected || (std::isnan(got) && std::isnan(expected));
  return std::abs(got - expected) <= tolerance.absolute + tolerance.relative * std::abs(expected);
}

Shape position_of(std::size_t index, const Shape& shape) {
  Shape position(shape.size());
  auto rest = static_cast<std::int64_t>(index);
  for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis])
    position[axis] = rest % shape[axis];
  return position;
}

}  // namespace

std::optional<std::string> find_difference(const Tensor& got, const Tensor& expected,
                                           const Tolerance& tolerance) {
  const std::vector<double> ours = got.numbers();
  const std::vector<double> theirs = expected.numbers();
  std::size_t count = 0;
  std::size_t worst = 0;
  double largest = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    // Integers are compared by their bytes, since a double cannot tell the largest apart.
    if (is_float(got.type) ? is_close(ours[i], theirs[i], tolerance)
                           : std::ranges::equal(element_at(got, i), element_at(expected, i))) {
      continue;
    }
    double error = std::abs(ours[i] - theirs[i]);
    if (std::isnan(error)) error = std::numeric_limits<double>::infinity();
    if (!is_float(got.type)) error = std::max(error, 1.0);
    ++count;
    if (error <= largest) continue;
    largest = error;
    worst = i;
  }
  if (count == 0) return std::nullopt;
  return fmt::format("{} of {} differ; the largest error is {:.3g} at {}: {}, expected {}",
                     with_commas(count), count_of(ours.size(), "element"), largest,
                     to_string(position_of(worst, got.shape)), element_text(got, worst),
                     element_text(expected, worst));
}

std::string element_text(const Tensor& tensor, std::size_t index) {
  const Tensor one{tensor.type, {}, to_bytes(element_at(tensor, index))};
  switch (tensor.type) {
    case Type::kFloat64: return fmt::format("{}", one.numbers()[0]);
    case Type::kFloat32:
    case Type::kFloat16: return fmt::format("{}", static_cast<float>(one.numbers()[0]));
    case Type::kUint64: return std::to_string(one.values<std::uint64_t>()[0]);
    case Type::kBool: return one.integers()[0] != 0 ? "true" : "false";
    default: return std::to_string(one.integers()[0]);
  }
}

}  // namespace ingot::tools
