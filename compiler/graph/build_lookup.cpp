#include <algorithm>
#include <cmath>

#include "compiler/graph/build.h"

namespace ingot {
namespace {

Shape part(const Shape& shape, std::size_t first, std::size_t end) {
  return {shape.begin() + static_cast<std::ptrdiff_t>(first),
          shape.begin() + static_cast<std::ptrdiff_t>(end)};
}

// As int32 or int64.
Value as_indices(Value indices) {
  require(!is_float(indices->element()) && indices->element() != Type::kBool,
          "its indices are {}, not integers", to_string(indices->element()));
  return indices->element() == Type::kInt64 ? indices : cast(indices, Type::kInt32);
}

Value add_scatter(Value table, Value indices, Value updates, const Function* combine,
                  op::Scatter op) {
  const Type type = table->element();
  require(updates->element() == type, "its updates are {}, and its table is {}",
          to_string(updates->element()), to_string(type));
  if (updates->count() == 0) return table;
  require(table->count() != 0, "every index is out of range of the empty table {}",
          to_string(table->shape()));
  if (combine == nullptr) {
    op.kernel = &kernel_for(fmt::format("scatter_{}", 8 * element_bytes(type)), {});
  } else {
    if (element_bytes(type) < 4)
      table = cast(table, is_float(type) ? Type::kFloat32 : Type::kInt32);
    op.kernel = &kernel_for(fmt::format("scatter_{}", combine->name), {table->element()});
    op.precision = combine->precision;
  }
  const Values inputs{table, cast(as_indices(indices), Type::kInt64),
                      cast(updates, table->element())};
  return cast(table->graph->add(op, inputs, table->type.moved_to(table->shape())), type);
}

// `picked` is the shape of the look-ups within one batch.
Value add_gather(Value table, Value indices, const op::Gather& op, const Shape& picked) {
  indices = as_indices(indices);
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

Value checked_up_to(Value x, std::int64_t most) {
  return gather(positions(*x->graph, most + 1), x, 0, 0, false);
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

Value scatter_nd(Value table, Value indices, Value updates, const Function* combine, bool wraps) {
  const std::int64_t depth = indices->rank() != 0 ? indices->shape().back() : 0;
  require(depth >= 1 && depth <= std::min<std::int64_t>(std::ssize(table->shape()), kMaxRank),
          "the indices {} do not fit the table {}", to_string(indices->shape()),
          to_string(table->shape()));
  Shape expected = part(indices->shape(), 0, indices->rank() - 1);
  expected.insert(expected.end(), table->shape().begin() + depth, table->shape().end());
  require(updates->shape() == expected, "its updates are {}, and its indices ask for {}",
          to_string(updates->shape()), to_string(expected));
  return add_scatter(table, indices, updates, combine,
                     {.depth = static_cast<std::size_t>(depth), .wraps = wraps});
}

Value scatter_elements(Value table, Value indices, Value updates, std::int64_t axis,
                       const Function* combine) {
  require(table->rank() == indices->rank() && updates->shape() == indices->shape(),
          "the table {}, the indices {} and the updates {} do not fit", to_string(table->shape()),
          to_string(indices->shape()), to_string(updates->shape()));
  const std::size_t at = resolve_axis(axis, table->rank());
  // On the other axes, the indices may cover only the start of the table.
  for (std::size_t other = 0; other < table->rank(); ++other) {
    const std::int64_t covered = indices->shape()[other];
    if (other == at || covered == table->shape()[other]) continue;
    const Value start =
        scatter_elements(slice(table, other, 0, covered), indices, updates, axis, combine);
    return concat({start, slice(table, other, covered, table->shape()[other] - covered)},
                  static_cast<std::int64_t>(other));
  }
  return add_scatter(table, indices, updates, combine, {.axis = at, .per_element = true});
}

Value one_hot(Value indices, std::int64_t depth, std::int64_t axis, Value off, Value on) {
  indices = as_indices(indices);
  const std::size_t at = resolve_axis(axis, indices->rank() + 1);
  Shape along(indices->rank() + 1 - at, 1);
  along[0] = depth;
  const Value places = cast(reshape(positions(*indices->graph, depth), along), indices->element());
  return select(elementwise(fn::kEqual, {unsqueeze(indices, {axis}), places}), reshape(on, {}),
                reshape(off, {}));
}

Value gather_bags(Value table, Value indices, Value offsets, Value weights, std::int64_t count,
                  const op::Bags& bags) {
  indices = as_indices(indices);
  offsets = as_indices(offsets);
  if (indices->element() != offsets->element()) {
    indices = cast(indices, Type::kInt64);
    offsets = cast(offsets, Type::kInt64);
  }
  kernel_for("gather_bags", {table->element(), indices->element()});
  require(
      table->rank() == 2 && table->count() != 0 && indices->rank() == 1 && offsets->rank() == 1 &&
          (offsets->count() == count || offsets->count() == count + 1) &&
          (weights == nullptr || weights->count() == indices->count()),
      "the table {}, the indices {} and the offsets {} do not make {} bags",
      to_string(table->shape()), to_string(indices->shape()), to_string(offsets->shape()), count);
  const Shape shape{count, table->shape()[1]};
  if (indices->count() == 0)
    return broadcast_to(scalar(*table->graph, Type::kFloat32, bags.empty), shape);
  Values inputs{table, indices, offsets};
  if (weights != nullptr) inputs.push_back(cast(weights, Type::kFloat32));
  return table->graph->add(bags, std::move(inputs), {Type::kFloat32, shape});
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
