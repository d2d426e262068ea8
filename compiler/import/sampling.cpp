// Builds a sample from one gather of whole pixels for each tap of the filter.
#include "compiler/import/sampling.h"

#include "compiler/ops/ops.h"

namespace ingot {
namespace {

// One pixel under the filter: its offset in the image, and its weight or null for a weight of 1.
struct Tap {
  Value offset;
  Value weight;
};

Value plus(Value x, double number) { return number == 0 ? x : add(x, scalar(x, number)); }
Value times(Value x, double number) { return number == 1 ? x : multiply(x, scalar(x, number)); }

// Folds `x` into the range from `low` to `high` by mirroring it at both.
Value mirrored(Value x, double low, double high) {
  if (low == high) return times(x, 0);
  const Value distance = elementwise(fn::kAbs, {plus(x, -low)});
  const Value period = scalar(x, 2 * (high - low));
  const Value periods = elementwise(fn::kRound, {divide(distance, period)});
  return plus(elementwise(fn::kAbs, {subtract(distance, multiply(periods, period))}), low);
}

// Returns the weights of the four pixels around a point that lies `fraction` past the second. They
// are Keys' cubic convolution with a = -0.75.
Values cubic_weights(Value fraction) {
  const Value rest = subtract(scalar(fraction, 1), fraction);
  const auto near = [](Value d) {
    return plus(multiply(multiply(plus(times(d, 1.25), -2.25), d), d), 1);
  };
  const Value both = times(multiply(fraction, rest), -0.75);
  return {multiply(both, rest), near(fraction), near(rest), multiply(both, fraction)};
}

// Returns the taps along one axis, on which the image has `extent` pixels that lie `stride` apart.
// With zeros outside, the image has been given a border of one pixel.
std::vector<Tap> taps_along(Value coordinate, std::int64_t extent, std::int64_t stride,
                            const Sampling& how) {
  using enum Sampling::Outside;
  const double border = how.outside == kZero ? 1 : 0;
  const auto last = static_cast<double>(extent - 1);
  const double margin = how.outside == kMirroredAtEdge ? 0.5 : 0;
  const bool mirrors = how.outside == kMirroredAtCentre || how.outside == kMirroredAtEdge;
  // Farther out the result no longer changes, and an infinite coordinate would give NaN weights.
  coordinate = mirrors ? mirrored(coordinate, -margin, last + margin)
                       : clamp(coordinate, {-3, static_cast<float>(last + 3)});

  const bool is_nearest = how.filter == Sampling::Filter::kNearest;
  const bool is_cubic = how.filter == Sampling::Filter::kCubic;
  const Value whole = elementwise(is_nearest ? fn::kRound : fn::kFloor, {coordinate});
  const Value fraction = subtract(coordinate, whole);
  const Values weights = is_nearest ? Values{nullptr}
                         : is_cubic ? cubic_weights(fraction)
                                    : Values{subtract(scalar(fraction, 1), fraction), fraction};
  std::vector<Tap> taps;
  for (double shift = is_cubic ? border - 1 : border; const Value weight : weights) {
    const Value position = plus(whole, shift++);
    const Value index = cast(
        mirrors && is_cubic ? mirrored(position, -margin, last + margin) : position, Type::kInt32);
    // The clamp is on integers so that a NaN cannot pass it.
    const Value inside =
        elementwise(fn::kClamp, {index, scalar(index, 0), scalar(index, last + 2 * border)});
    taps.push_back({times(inside, static_cast<double>(stride)), weight});
  }
  return taps;
}

Value joined(const Function& function, Value a, Value b) {
  return a == nullptr ? b : b == nullptr ? a : elementwise(function, {a, b});
}

}  // namespace

Value sample(Value x, const Values& coordinates, const Sampling& how) {
  const Shape& extents = x->shape();
  require(x->element() == Type::kFloat32 && x->count() != 0 &&
              x->rank() == coordinates.size() + 2 && coordinates.size() <= 3,
          "it cannot sample {} {} along {} axes", to_string(x->element()), to_string(extents),
          coordinates.size());
  Shape border(x->rank(), how.outside == Sampling::Outside::kZero ? 1 : 0);
  border.front() = border.back() = 0;
  x = pad(x, border, border, scalar(x, 0));
  const auto pixels_from = [&](std::size_t axis) {
    return count_between(x->shape(), axis, x->rank() - 1);
  };

  std::vector<Tap> taps{
      {how.images != nullptr ? times(how.images, static_cast<double>(pixels_from(1))) : nullptr,
       nullptr}};
  for (std::size_t axis = 1; axis <= coordinates.size(); ++axis) {
    const std::vector<Tap> own =
        taps_along(coordinates[axis - 1], extents[axis], pixels_from(axis + 1), how);
    for (const Tap& outer : std::exchange(taps, {})) {
      for (const Tap& inner : own)
        taps.push_back({joined(fn::kAdd, outer.offset, inner.offset),
                        joined(fn::kMul, outer.weight, inner.weight)});
    }
  }
  const Value pixels = reshape(x, {how.images != nullptr ? 1 : extents[0], -1, extents.back()});
  Value result = nullptr;
  for (const auto& [offset, weight] : taps) {
    const Value picked = gather(pixels, offset, 1, 1, false);
    result = joined(how.combine,
                    weight != nullptr ? multiply(picked, unsqueeze(weight, {-1})) : picked, result);
  }
  return result;
}

Value is_between(Value x, double low, double high) {
  const Value is_above = elementwise(fn::kLessEqual, {scalar(x, low), x});
  return elementwise(fn::kAnd, {is_above, elementwise(fn::kLessEqual, {x, scalar(x, high)})});
}

Value pixel_positions(Graph& graph, std::int64_t count, std::size_t later_axes) {
  Shape shape(1 + later_axes, 1);
  shape[0] = count;
  return reshape(cast(positions(graph, count), Type::kFloat32), shape);
}

}  // namespace ingot
