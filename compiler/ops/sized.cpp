// Reshapes, slices, pads and broadcasts by sizes that a run computes.
#include "compiler/ops/sized.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/ops/ops.h"

namespace ingot::sized {
namespace {

Size product_of(const Sizes& sizes) {
  // The constants come last, so that equal products are equal sizes in whatever order they come.
  Size product = 1;
  for (const bool takes_constants : {false, true}) {
    for (const Size& size : sizes)
      product = size.is_constant() == takes_constants ? product * size : product;
  }
  return product;
}

// Describes where a tensor's true elements are in its memory: the number of outermost blocks, and
// for each bounded axis its extent and its capacity, both times the fixed axes that follow it.
Sizes layout_of(const Sizes& extents) {
  Sizes layout{1};
  for (const Size& extent : extents) {
    if (!extent.is_constant()) {
      layout.insert(layout.end(), {extent, capacity_for(extent)});
      continue;
    }
    for (Size& size : std::span(layout).last(layout.size() == 1 ? 1 : 2)) size = size * extent;
  }
  return layout;
}

// Limits a constant such as INT64_MAX, which stands for "to the end", to the range of sizes.
Size tamed(const Size& position) {
  constexpr std::int64_t kFar = 2 * limits::kLength;
  return position.is_constant() ? Size(std::clamp(position.low(), -kFar, kFar)) : position;
}

Size count_steps(const Size& start, const Size& stop, std::int64_t step) {
  const Size distance = larger_of(step < 0 ? start - stop : stop - start, 0);
  return (distance + std::abs(step) - 1) / std::abs(step);
}

Value with_extent(Value x, Sizes extents, std::size_t axis, const Size& extent) {
  extents[axis] = extent;
  return bounded(x, std::move(extents));
}

Value pad_axis(Value x, std::size_t axis, const Size& before, const Size& after, Value value) {
  Graph& graph = *x->graph;
  const Sizes extents = extents_of(x);
  const Size extent = checked(graph, extents[axis] + before + after, 0, limits::kLength);
  const std::int64_t capacity = capacity_for(extent);
  const std::int64_t old = x->shape()[axis];
  const Value filled = masked(x, value, axis, axis + 1);
  const auto padded = [&](std::int64_t front, std::int64_t back) {
    std::array sides{Shape(x->rank()), Shape(x->rank())};
    sides[0][axis] = front;
    sides[1][axis] = back;
    return ingot::pad(filled, sides[0], sides[1], value);
  };
  if (before.is_constant())
    return with_extent(
        padded(before.low(), std::max<std::int64_t>(capacity - before.low() - old, 0)), extents,
        axis, extent);
  // Every position outside the tensor reads one of two added elements.
  const Value places = subtract(counting(graph, capacity), (before - 1).value(graph));
  const Value sources =
      elementwise(fn::kClamp, {places, scalar(places, 0), Size(old + 1).value(graph)});
  return with_extent(gather(padded(1, 1), sources, static_cast<std::int64_t>(axis)), extents, axis,
                     extent);
}

}  // namespace

Size same_extent(Graph& graph, const Size& a, const Size& b) {
  return a == b ? a : checked(graph, a, b, b);
}

Value extreme_of(Value like, bool is_highest) {
  const Type type = like->element();
  if (is_float(type))
    return cast(scalar(*like->graph, Type::kFloat32, is_highest ? HUGE_VAL : -HUGE_VAL), type);
  if (type == Type::kBool) return scalar(like, is_highest ? 1 : 0);
  Tensor extreme{type, {}, Bytes(element_bytes(type), is_highest ? std::byte{0xFF} : std::byte{0})};
  if (type == Type::kInt8 || type == Type::kInt16 || type == Type::kInt32 || type == Type::kInt64)
    extreme.bytes.back() ^= std::byte{0x80};
  return like->graph->add_constant(std::move(extreme));
}

Value reshape(Value x, Sizes extents) {
  if (const auto shape = constants_in(extents); shape && !is_bounded(x))
    return ingot::reshape(x, *shape);
  const Sizes old = extents_of(x);
  // Extents that both shapes have cancel, which leaves less for a run to divide or check.
  Sizes have = old;
  Sizes want;
  for (const Size& extent : extents) {
    if (const auto same = std::ranges::find(have, extent); same != have.end()) {
      have.erase(same);
    } else if (extent != -1) {
      want.push_back(checked(*x->graph, extent, 0, limits::kLength));
    }
  }
  if (const auto free = std::ranges::find(extents, Size(-1)); free != extents.end())
    want.push_back(*free = product_of(have) / larger_of(product_of(want), 1));
  same_extent(*x->graph, product_of(have), product_of(want));
  for (Size& extent : extents) extent = extent.within(0, limits::kLength);
  if (layout_of(old) != layout_of(extents)) return unpacked(packed(x), extents);
  Shape capacity(extents.size());
  std::ranges::transform(extents, capacity.begin(), capacity_for);
  return bounded(ingot::reshape(plain(x), capacity), extents);
}

Value squeeze(Value x, const Shape& axes) {
  for (const std::int64_t given : axes) {
    const std::size_t axis = resolve_axis(given, x->rank());
    if (const Sizes extents = extents_of(x); !extents[axis].is_constant())
      x = with_extent(plain(x), extents, axis, same_extent(*x->graph, extents[axis], 1));
  }
  return ingot::squeeze(x, axes);
}

Value squeeze_all(Value x) {
  AxisList axes;
  for (std::int64_t axis = 0; const Size& extent : extents_of(x)) {
    require(extent.is_constant() || extent.low() > 1,
            "the rank of its result would depend on a length; name the axes to drop");
    if (extent == 1) axes.push_back(axis);
    ++axis;
  }
  return ingot::squeeze(x, axes);
}

Value tile(Value x, const Sizes& repeats) {
  if (const auto counts = constants_in(repeats); counts && !is_bounded(x))
    return ingot::tile(x, *counts);
  require(repeats.size() == x->rank(), "its {} repeats do not fit the shape {}", repeats.size(),
          to_string(x->shape()));
  for (std::size_t axis = 0; axis < repeats.size(); ++axis) {
    if (repeats[axis] == 1) continue;
    Sizes merged = extents_of(x);
    Sizes spread = merged;
    spread.insert(spread.begin() + static_cast<std::ptrdiff_t>(axis), repeats[axis]);
    merged[axis] = merged[axis] * repeats[axis];
    x = reshape(broadcast_to(unsqueeze(x, {static_cast<std::int64_t>(axis)}), spread), merged);
  }
  return x;
}

Value broadcast_to(Value x, Sizes extents) {
  if (const auto shape = constants_in(extents); shape && !is_bounded(x))
    return ingot::broadcast_to(x, *shape);
  require(x->rank() <= extents.size(), "cannot broadcast {} to {} axes", to_string(x->shape()),
          extents.size());
  Sizes own = extents_of(x);
  own.insert(own.begin(), extents.size() - own.size(), 1);
  Shape capacity = with_rank(x->shape(), extents.size());
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (own[axis] == 1) {
      extents[axis] = checked(*x->graph, extents[axis], 0, limits::kLength);
      capacity[axis] = capacity_for(extents[axis]);
    } else {
      extents[axis] = same_extent(*x->graph, own[axis], extents[axis]);
    }
  }
  return bounded(ingot::broadcast_to(plain(x), capacity), extents);
}

Value slice(Value x, std::size_t axis, const Size& start, const Size& count, std::int64_t step) {
  Graph& graph = *x->graph;
  const Sizes extents = extents_of(x);
  if (start.is_constant() && count.is_constant() && extents[axis].is_constant())
    return ingot::slice(x, axis, start.low(), count.low(), step);
  const std::int64_t old = x->shape()[axis];
  // The callers of other steps have clamped their positions.
  if (step == 1) {
    checked(graph, start, 0, extents[axis]);
    checked(graph, count, 0, extents[axis] - start);
  }
  const Size extent = count.within(
      0, step > 0 ? (old - std::max<std::int64_t>(start.low(), 0) + step - 1) / step : old);
  if (start.is_constant() && step > 0)
    return with_extent(ingot::slice(plain(x), axis, start.low(), extent.high(), step), extents,
                       axis, extent);
  const Value offsets = multiply(counting(graph, extent.high()), Size(step).value(graph));
  Value places = add(offsets, start.value(graph));
  if (!extent.is_constant() || step != 1)
    places = elementwise(fn::kClamp, {places, scalar(places, 0), Size(old - 1).value(graph)});
  return with_extent(gather(plain(x), places, static_cast<std::int64_t>(axis)), extents, axis,
                     extent);
}

Size from_start(const Size& position, const Size& extent) {
  const Size own = tamed(position);
  return own + extent * smaller_of(larger_of(0 - own, 0), 1);
}

Value slice_between(Value x, std::size_t axis, const Size& start, const Size& stop,
                    std::int64_t step) {
  const Size extent = extents_of(x)[axis];
  if (start.is_constant() && stop.is_constant() && extent.is_constant())
    return ingot::slice_between(x, axis, start.low(), stop.low(), step);
  require(step != 0, "a slice's step is zero");
  step = std::clamp(step, -extent.high() - 1, extent.high() + 1);
  const auto resolve = [&](const Size& position) {
    const std::int64_t before = step < 0 ? -1 : 0;
    return smaller_of(larger_of(from_start(position, extent), before), extent + before);
  };
  const Size first = resolve(start);
  const Size count = count_steps(first, resolve(stop), step);
  // Every position is inside the axis, so the checks of `slice` would only cost steps.
  const std::size_t checks = x->graph->control().checks.size();
  const Value result = slice(x, axis, first, count, step);
  x->graph->control().checks.resize(checks);
  return result;
}

Value pad(Value x, const Sizes& before, const Sizes& after, Value value) {
  const std::optional<Shape> front = constants_in(before);
  const std::optional<Shape> back = constants_in(after);
  if (front && back && !is_bounded(x)) return ingot::pad(x, *front, *back, value);
  for (std::size_t axis = 0; axis < before.size(); ++axis) {
    if (before[axis] != 0 || after[axis] != 0)
      x = pad_axis(x, axis, before[axis], after[axis], value);
  }
  return x;
}

Value pad(Value x, const Sizes& before, const Sizes& after, Border border) {
  const std::optional<Shape> front = constants_in(before);
  const std::optional<Shape> back = constants_in(after);
  if (!front || !back) fail("only padding with a constant may depend on a length");
  for (std::size_t axis = 0; const Size& extent : extents_of(x)) {
    require(extent.is_constant() || (before[axis] == 0 && after[axis] == 0),
            "only padding with a constant is supported along an axis whose length varies");
    ++axis;
  }
  return ingot::pad(x, *front, *back, border);
}

Value range(Graph& graph, const Size& start, const Size& stop, std::int64_t step, Type type) {
  require(step != 0, "its step is zero");
  const Size count = count_steps(start, stop, step);
  const Value offsets = multiply(counting(graph, capacity_for(count)), Size(step).value(graph));
  return bounded(cast(add(offsets, start.value(graph)), type), {count});
}

Values top_k(Value x, std::int64_t axis, const Size& k, bool takes_largest) {
  const std::size_t at = resolve_axis(axis, x->rank());
  Sizes extents = extents_of(x);
  const bool is_fixed = k.is_constant() && !is_bounded(x);
  extents[at] = is_fixed ? k : checked(*x->graph, k, 0, extents[at]);
  // The earlier of equal elements wins, so the padding loses even to the worst true element.
  const Value all = is_bounded(x) ? masked(x, extreme_of(x, !takes_largest), at, at + 1) : x;
  const Value best = top_k_positions(all, axis, extents[at].high(), takes_largest);
  return {bounded(gather_elements(all, best, axis), extents), bounded(best, extents)};
}

}  // namespace ingot::sized
