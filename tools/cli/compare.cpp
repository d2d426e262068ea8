// Compares tensors element by element within a tolerance, and describes the largest error.
#include "tools/cli/compare.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/print.h"

namespace ingot::tools {
namespace {

std::span<const std::byte> element_at(const Tensor& tensor, std::size_t index) {
  const std::size_t bytes = element_bytes(tensor.type);
  return std::span(tensor.bytes).subspan(index * bytes, bytes);
}

double absolute_tolerance(std::span<const double> expected, const Tolerance& tolerance) {
  const double largest = std::max(largest_finite_magnitude(expected), tolerance.largest_elsewhere);
  if (largest == 0) return tolerance.absolute.value_or(Tolerance::kAbsoluteForZeros);
  return tolerance.absolute.value_or(
      std::min(Tolerance::kShareOfLargest * largest, Tolerance::kMostAbsolute));
}

bool is_close(double got, double expected, double allowed) {
  if (!std::isfinite(expected)) return got == expected || (std::isnan(got) && std::isnan(expected));
  return std::abs(got - expected) <= allowed;
}

Shape position_of(std::size_t index, const Shape& shape) {
  Shape position(shape.size());
  auto rest = static_cast<std::int64_t>(index);
  for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis])
    position[axis] = rest % shape[axis];
  return position;
}

}  // namespace

double largest_finite_magnitude(std::span<const double> numbers) {
  double largest = 0;
  for (const double number : numbers) {
    if (std::isfinite(number)) largest = std::max(largest, std::abs(number));
  }
  return largest;
}

std::optional<Difference> find_difference(const Tensor& got, const Tensor& expected,
                                          const Tolerance& tolerance,
                                          std::span<const double> step_sizes) {
  // Dequantised floats are rounded, so their difference is only nearly a whole number of steps.
  constexpr double kSlack = 0.01;
  constexpr double kMostSteps = 65535;
  const std::vector<double> ours = got.numbers();
  const std::vector<double> theirs = expected.numbers();
  const double absolute = absolute_tolerance(theirs, tolerance);
  std::size_t count = 0;
  std::size_t worst = 0;
  double largest = 0;
  double most_steps = 0;
  bool are_whole_steps = !step_sizes.empty();
  for (std::size_t i = 0; i < ours.size(); ++i) {
    // Integers are compared by their bytes, since a double cannot hold every 64-bit value exactly.
    if (is_float(got.type)
            ? is_close(ours[i], theirs[i], absolute + tolerance.relative * std::abs(theirs[i]))
            : std::ranges::equal(element_at(got, i), element_at(expected, i))) {
      continue;
    }
    double error = std::abs(ours[i] - theirs[i]);
    if (std::isnan(error)) error = std::numeric_limits<double>::infinity();
    if (!is_float(got.type)) error = std::max(error, 1.0);
    if (!step_sizes.empty()) {
      const double steps = error / step_sizes[i];
      if (tolerance.steps != 0 && steps <= tolerance.steps + kSlack) continue;
      are_whole_steps &=
          steps > 0.5 && steps <= kMostSteps && std::abs(steps - std::round(steps)) <= kSlack;
      most_steps = std::max(most_steps, std::round(steps));
    }
    ++count;
    if (error <= largest) continue;
    largest = error;
    worst = i;
  }
  if (count == 0) return std::nullopt;
  Difference difference{fmt::format(
      "{} of {} differ; the largest error is {:.3g} at {}: {}, expected {}", with_commas(count),
      count_of(ours.size(), "element"), largest, to_string(position_of(worst, got.shape)),
      element_text(got, worst), element_text(expected, worst))};
  if (are_whole_steps) {
    difference.steps = static_cast<std::uint32_t>(most_steps);
    difference.text += fmt::format(" (up to {})", count_of(*difference.steps, "step"));
  } else if (is_float(got.type)) {
    difference.text += fmt::format(" (--atol {:.3g}, --rtol {})", absolute, tolerance.relative);
    // Errors of up to 1e-6 arise when numbers near one cancel, as in some runtimes' sigmoid.
    if (!tolerance.absolute && largest <= 1e-6)
      difference.text +=
          "; the default --atol follows the size of the expected outputs, so give "
          "--atol 1e-6 if so small an error does not matter";
  }
  return difference;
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
