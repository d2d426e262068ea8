// Wraps, masks and packs tensors with bounded axes.
#include "compiler/ops/bounded.h"

#include <algorithm>

#include "base/rounding.h"
#include "compiler/ops/mask_attention.h"
#include "compiler/ops/ops.h"

namespace ingot {
namespace {

// Returns the flags of the true elements among the axes from `first` to before `end`, shaped to
// broadcast against the tensor. Returns null if none of those axes is bounded.
Value flags_of(Graph& graph, const Shape& capacity, const Sizes& extents, std::size_t first,
               std::size_t end) {
  Value flags = nullptr;
  for (std::size_t axis = first; axis < std::min(end, extents.size()); ++axis) {
    if (extents[axis].is_constant()) continue;
    Shape along(extents.size() - axis, 1);
    along[0] = capacity[axis];
    const Value own = reshape(
        elementwise(fn::kLess, {counting(graph, along[0]), extents[axis].value(graph)}), along);
    flags = flags != nullptr ? elementwise(fn::kAnd, {flags, own}) : own;
  }
  return flags;
}

// Views a tensor as rows that are each wholly true or wholly padding, and returns the flag of each.
// Returns null if the true rows already come first, as they do if the bounded axis is outermost.
Value flags_of_rows(Graph& graph, Shape capacity, Sizes extents) {
  while (!extents.empty() && extents.back().is_constant()) extents.pop_back();
  capacity.resize(extents.size());
  if (extents.empty() || count_elements(capacity) == capacity.back()) return nullptr;
  return reshape(broadcast_to(flags_of(graph, capacity, extents, 0, SIZE_MAX), capacity), {-1});
}

}  // namespace

Sizes extents_of(Value x) {
  return is_bounded(x) ? x->as<op::Bound>()->sizes : Sizes(x->shape().begin(), x->shape().end());
}

// A capacity of 1 is avoided, because builders would broadcast such an axis or leave it out.
std::int64_t capacity_for(const Size& extent) {
  if (extent.is_constant()) return extent.low();
  require(extent.high() <= limits::kLength, "one of its extents may be {}, and the most is {}",
          extent.high(), limits::kLength);
  return std::max<std::int64_t>(extent.high(), 2);
}

Value bounded(Value x, Sizes extents) {
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    extents[axis] = extents[axis].within(0, x->shape()[axis]);
    const std::int64_t capacity = capacity_for(extents[axis]);
    if (capacity != x->shape()[axis])
      x = slice(x, axis, 0, capacity, capacity > x->shape()[axis] ? 0 : 1);
  }
  return constants_in(extents) ? x : x->graph->add(op::Bound{std::move(extents)}, {x}, x->type);
}

// Each constant here is small enough for the graph to merge it with an equal one. Two calls thus
// give the same node, and patterns that compare nodes rely on that.
Value counting(Graph& graph, std::int64_t count) {
  constexpr std::int64_t kRow = 128;
  const auto stored = [&](std::int64_t size) { return cast(positions(graph, size), Type::kInt32); };
  if (count <= 2 * kRow) return stored(count);
  const std::int64_t rows = divide_up(count, kRow);
  const Value starts =
      reshape(multiply(counting(graph, rows), scalar(graph, Type::kInt32, kRow)), {rows, 1});
  const Value all = add(graph.add(op::Repeat{}, {starts}, starts->type), stored(kRow));
  return slice(reshape(all, {-1}), 0, 0, count);
}

Value masked(Value x, Value fill, std::size_t first, std::size_t end) {
  const Value flags = flags_of(*x->graph, x->shape(), extents_of(x), first, end);
  if (flags == nullptr) return plain(x);
  if (flags->rank() == 1 && x->element() == Type::kFloat32 && extents_of(x).back().low() > 0) {
    if (const Value cheaply = mask_attention(plain(x), flags, fill)) return cheaply;
  }
  return with_quantization(select(flags, plain(x), reshape(fill, {})), x->type.quantization);
}

Value packed(Value x) {
  const Value flags = flags_of_rows(*x->graph, x->shape(), extents_of(x));
  if (flags == nullptr) return plain(x);
  const Value rows = reshape(plain(x), {flags->count(), -1});
  return reshape(gather(rows, plain(true_positions(flags)), 0), x->shape());
}

Value unpacked(Value x, const Sizes& extents) {
  Graph& graph = *x->graph;
  Shape capacity(extents.size());
  std::ranges::transform(extents, capacity.begin(), capacity_for);
  x = reshape(slice_or_zero(reshape(x, {-1}), 0, 0, count_elements(capacity)), capacity);
  if (const Value flags = flags_of_rows(graph, capacity, extents)) {
    const Value sources = cumulate(fn::kSum, cast(flags, Type::kInt32), 0, {.is_exclusive = true});
    x = reshape(gather(reshape(x, {flags->count(), -1}), sources, 0), capacity);
  }
  return bounded(x, extents);
}

Value true_positions(Value x) {
  require_format_2(*x->graph, "the number of its results depends on the data");
  const Value flags = reshape(masked(x, scalar(x, 0)), {-1});
  const std::int64_t count = flags->count();
  if (count == 0) return cast(flags, Type::kInt32);
  const Value found = x->graph->add(op::NonZero{}, {flags}, {Type::kInt32, {count + 1}});
  return bounded(slice(found, 0, 0, count), {Size::unknown(slice(found, 0, count, 1), 0, count)});
}

}  // namespace ingot
