#include <algorithm>
#include <cmath>

#include "compiler/graph/build.h"

namespace ingot {
namespace {

Shape part(const Shape& shape, std::size_t first, std::size_t end) {
  return {shape.begin() + static_cast<std::ptrdiff_t>(first),
          shape.begin() + static_cast<std::ptrdiff_t>(end)};
}

// `picked` is the shape of the look-ups within one batch.
Value add_gather(Value table, Value indices, const op::Gather& op, const Shape& picked) {
  require(!is_float(indices->element()) && indices->element() != Type::kBool,
          "its indices are {}, not integers", to_string(indices->element()));
  if (indices->element() != Type::kInt64) indices = cast(indices, Type::kInt32);
  require(part(table->shape(), 0, op.batch_axes) == part(indices->shape(), 0, op.batch_axes),
          "the table {} and the indices {} differ in their batch axes", to_string(table->shape()),
          to_string(indices->shape()));
  Shape shape = part(table->shape(), 0, op.axis);
  shape.insert(shape.end(), picked.begin(), picked.end());
  std::ranges::copy(part(table->shape(), op.axis + op.depth, table->rank()),
                    std::back_inserter(shape));
  require(table->count() != 0 || count_elements(shape) == 0,
          "every index is out of range of the empty table {}", to_string(table->shape()));
  return table->graph->add(op, {table, indices}, table->type.moved_to(shape));
}

}  // namespace

Value gather(Value table, Value indices, std::int64_t axis, std::int64_t batch_axes, bool wraps) {
  const op::Gather op{.axis = resolve_axis(axis, table->rank()),
                      .batch_axes = static_cast<std::size_t>(
                          batch_axes < 0 ? batch_axes + std::ssize(indices->shape()) : batch_axes),
                      .wraps = wraps};
  require(op.batch_axes <= std::min(op.axis, indices->rank()),
          "{} batch axes do not fit axis {} and the indices {}", batch_axes, axis,
          to_string(indices->shape()));
  return add_gather(table, indices, op, part(indices->shape(), op.batch_axes, indices->rank()));
}

Value gather_nd(Value table, Value indices, std::int64_t batch_axes, bool wraps) {
  require(batch_axes >= 0 && batch_axes < std::ssize(indices->shape()) &&
              indices->shape().back() >= 1 &&
              indices->shape().back() <=
                  std::min<std::int64_t>(std::ssize(table->shape()) - batch_axes, kMaxRank),
          "the indices {} with {} batch axes do not fit the table {}", to_string(indices->shape()),
          batch_axes, to_string(table->shape()));
  const auto batch = static_cast<std::size_t>(batch_axes);
  const op::Gather op{.axis = batch,
                      .batch_axes = batch,
                      .depth = static_cast<std::size_t>(indices->shape().back()),
                      .wraps = wraps};
  return add_gather(table, indices, op, part(indices->shape(), batch, indices->rank() - 1));
}

Value gather_elements(Value table, Value indices, std::int64_t axis) {
  require(table->rank() == indices->rank(), "the table {} and the indices {} differ in rank",
          to_string(table->shape()), to_string(indices->shape()));
  const std::size_t at = resolve_axis(axis, table->rank());
  // On the other axes, the indices may cover only the start of the table.
  for (std::size_t other = 0; other < table->rank(); ++other) {
    if (other != at) table = slice(table, other, 0, indices->shape()[other]);
  }
  return add_gather(table, indices, {.axis = at, .batch_axes = at, .per_element = true},
                    {indices->shape()[at]});
}

void check_boundaries(const Tensor& boundaries) {
  const auto check = [&](const auto& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      require(!std::isnan(static_cast<double>(values[i])), "boundary {} is NaN", i);
      if (i > 0)
        require(values[i - 1] <= values[i], "its boundaries are not sorted: {} comes before {}",
                values[i - 1], values[i]);
    }
  };
  boundaries.type == Type::kFloat32 ? check(boundaries.values<float>())
                                    : check(boundaries.integers());
}

Value bucketize(Value x, Value boundaries, op::Bucketize options, Type result) {
  kernel_for("bucketize", {x->element(), result});
  require(x->element() == boundaries->element() && boundaries->rank() == 1,
          "its boundaries must be a list of {}", to_string(x->element()));
  check_boundaries(boundaries->tensor());
  if (boundaries->count() == 0) return broadcast_to(scalar(*x->graph, result, 0), x->shape());
  return x->graph->add(options, {x, boundaries}, {result, x->shape()});
}

}  // namespace ingot
