// The builders, lowering and shader recipe of gather.
#include "compiler/ops/gather.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "compiler/ir/constants.h"
#include "compiler/ir/input_use.h"
#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ir/view.h"
#include "compiler/ops/concat.h"
#include "compiler/ops/elementwise.h"
#include "compiler/ops/functions.h"
#include "compiler/ops/indices.h"
#include "compiler/ops/slice.h"
#include "compiler/ops/transpose.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "compiler/program/split.h"
#include "format/write.h"
#include "kernels/gather/gather_generated.h"

namespace ingot {
namespace {

// Checks the operands and adds the gather node. `picked` is the shape of the look-ups within one
// batch, which replaces the table's indexed axes in the result.
Value add_gather(Value table, Value indices, const op::Gather& op, const Shape& picked) {
  indices = as_indices(indices);
  require(extents_between(table->shape(), 0, op.batch_axes) ==
              extents_between(indices->shape(), 0, op.batch_axes),
          "the table {} and the indices {} differ in their batch axes", to_string(table->shape()),
          to_string(indices->shape()));
  Shape shape = extents_between(table->shape(), 0, op.axis);
  shape.insert(shape.end(), picked.begin(), picked.end());
  std::ranges::copy(extents_between(table->shape(), op.axis + op.depth, table->rank()),
                    std::back_inserter(shape));
  require(table->count() != 0 || count_elements(shape) == 0,
          "every index is out of range of the empty table {}", to_string(table->shape()));
  return table->graph->add(op, {table, indices}, table->type.moved_to(shape));
}

// Splits a gather with constant indices into bands, in the two cases that resizing and mirrored
// padding produce: it picks elements within each row of an image, or it repeats each row equally
// often. Returns null for any other gather.
SharedRows split_gather(const Node& node, const fb::GatherT& params) {
  const Value table = node.inputs[0];
  if (table->is_constant() || !node.inputs[1]->is_constant() || params.per_element ||
      params.batch != 1 || params.extents.size() != 1)
    return nullptr;
  if (params.outer > 1)
    return split_items(table, node, params.outer, varying(params, &fb::GatherT::outer));
  const std::uint32_t repeats = params.count / params.extents[0];
  if (params.count % params.extents[0] != 0) return nullptr;
  for (std::uint32_t i = 0; const std::int64_t index : node.inputs[1]->tensor().integers()) {
    if (index != i++ / repeats) return nullptr;
  }
  return split_items(table, node, params.extents[0], [params, repeats](std::uint32_t rows) {
    fb::GatherT band = params;
    band.extents = {rows};
    band.count = rows * repeats;
    return serialize_params(band);
  });
}

struct Run {
  std::int64_t start = 0;
  std::int64_t count = 0;
  std::int64_t step = 1;
};

// Splits `positions` into runs, in each of which they are evenly spaced.
std::vector<Run> runs_of(const Shape& positions) {
  std::vector<Run> runs;
  for (const std::int64_t position : positions) {
    if (!runs.empty() && runs.back().count == 1) runs.back().step = position - runs.back().start;
    if (runs.empty() || position != runs.back().start + runs.back().count * runs.back().step)
      runs.push_back({position});
    ++runs.back().count;
  }
  return runs;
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
  return add_gather(table, indices, op,
                    extents_between(indices->shape(), op.batch_axes, indices->rank()));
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
  return add_gather(table, indices, op,
                    extents_between(indices->shape(), batch, indices->rank() - 1));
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

Value one_hot(Value indices, std::int64_t depth, std::int64_t axis, Value off, Value on) {
  indices = as_indices(indices);
  const std::size_t at = resolve_axis(axis, indices->rank() + 1);
  Shape along(indices->rank() + 1 - at, 1);
  along[0] = depth;
  const Value places = cast(reshape(positions(*indices->graph, depth), along), indices->element());
  return select(elementwise(fn::kEqual, {unsqueeze(indices, {axis}), places}), reshape(on, {}),
                reshape(off, {}));
}

Value pick(Value x, std::size_t axis, const Shape& positions) {
  const std::vector<Run> runs = runs_of(positions);
  const auto take = [&](const Run& run) { return slice(x, axis, run.start, run.count, run.step); };
  if (runs.size() <= 1) return take(runs.empty() ? Run{} : runs[0]);
  // A table has an entry for each position. That is little beside an image, and can be split into
  // bands, but for one long signal it is as large as the signal.
  const bool is_table_large = positions.size() > 128 && x->count() / x->shape()[axis] < 16;
  if (is_table_large && runs.size() <= 4) {
    Values parts;
    std::ranges::transform(runs, std::back_inserter(parts), take);
    return concat(parts, static_cast<std::int64_t>(axis));
  }
  const auto repeats_next = [&, next = std::int64_t{0}](const Run& run) mutable {
    return run.start == next++ && run.step == 0 && run.count == runs[0].count;
  };
  if (is_table_large && std::ssize(runs) == x->shape()[axis] &&
      std::ranges::all_of(runs, repeats_next)) {
    Shape shape = x->shape();
    const Value spread =
        slice(unsqueeze(x, {static_cast<std::int64_t>(axis) + 1}), axis + 1, 0, runs[0].count, 0);
    shape[axis] *= runs[0].count;
    return reshape(spread, shape);
  }
  const Value indices = x->graph->add_constant(Tensor::of(
      {std::ssize(positions)}, std::vector<std::int32_t>(positions.begin(), positions.end())));
  return gather(x, indices, static_cast<std::int64_t>(axis));
}

Attributes op::Gather::attributes() const {
  return {{"axis", axis},
          {"batch_axes", batch_axes},
          {"depth", depth},
          {"per_element", per_element},
          {"wraps", wraps}};
}

bool op::Gather::has_valid_type(const Node& node) const {
  const Value table = node.inputs[0];
  const std::size_t after = table->rank() - axis - depth;
  return node.element() == table->element() && axis + depth <= table->rank() &&
         axis + after <= node.rank() &&
         extents_between(node.shape(), 0, axis) == extents_between(table->shape(), 0, axis) &&
         extents_between(node.shape(), node.rank() - after, node.rank()) ==
             extents_between(table->shape(), axis + depth, table->rank());
}

void op::Gather::lower(Lowering& to, const Node& node) const {
  const Value table = node.inputs[0];
  const Value indices = node.inputs[1];
  const Shape& shape = table->shape();
  fb::GatherT params{.batch = narrow(count_between(shape, 0, batch_axes)),
                     .outer = narrow(count_between(shape, batch_axes, axis)),
                     .inner = narrow(count_between(shape, axis + depth, shape.size())),
                     .element_bytes = static_cast<std::uint8_t>(element_bytes(node.element())),
                     .per_element = per_element,
                     .wraps = wraps};
  params.count = narrow(node.count()) / (params.batch * params.outer * params.inner);
  for (std::size_t i = 0; i < depth; ++i) params.extents.push_back(narrow(shape[axis + i]));
  Step& step = to.add_step(node, kernel_for<fb::Gather>(node), serialize_params(params),
                           {to.access(table), to.access(indices)}, Precision::kMoves);
  takes_indices(step, std::ranges::min(params.extents));
  step.rows = split_gather(node, params);
}

std::size_t op::Gather::picked_inputs(const Node& /*node*/) const { return 1; }

// The result's axes are the table's axes before `axis`, then the axes of the indices, then the
// table's remaining axes.
std::optional<InputAxes> op::Gather::parallel_axes(const ResultAxis& result) const {
  const std::size_t at = result.axis;
  if (at < batch_axes) return InputAxes{at, at};
  if (at < axis) return InputAxes{at, {}};
  const std::size_t table_rank = result.node.inputs[0]->rank();
  const std::size_t from_end = result.node.rank() - at;
  if (from_end > table_rank - axis - depth) return InputAxes{{}, batch_axes + at - axis};
  return per_element ? InputAxes{table_rank - from_end, at} : InputAxes{table_rank - from_end, {}};
}

Value op::Gather::before_transpose(const Transposed& input) const {
  // One-dimensional indices cannot be the result of a transpose, so the transposed input must be
  // the table.
  const Value indices = input.node->inputs[1];
  if (indices->rank() != 1 || input.node->rank() != input.source->rank() || depth != 1 ||
      batch_axes != 0 || per_element)
    return nullptr;
  return input.rebuild(Gather{.axis = input.order[axis], .wraps = wraps}, {input.source, indices});
}

bool op::Gather::note_use(const Node& node, std::size_t input, InputUse& use) const {
  if (input == 1) use.add_table(node.inputs[0], axis, depth);
  return input == 0;
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Gather& p) {
  const std::uint32_t lookups_per_row = p.per_element() ? p.inner() : 1;
  const std::uint32_t row_bytes = p.inner() * p.element_bytes();
  const std::uint32_t lookup_bytes = row_bytes / lookups_per_row;
  const std::uint32_t output_bytes = p.batch() * p.outer() * p.count() * row_bytes;
  const std::uint32_t unit_bytes = std::gcd(lookup_bytes | request.step.inputs[0].offset(), 4U);
  Constants constants{{"kUnitBytes", unit_bytes},
                      {"kUnits", output_bytes / unit_bytes},
                      {"kUnitsPerRow", row_bytes / unit_bytes},
                      {"kUnitsPerLookup", lookup_bytes / unit_bytes},
                      {"kLookupsPerTable", p.count() * lookups_per_row},
                      {"kOuter", p.outer()},
                      {"kWraps", p.wraps()},
                      {"kIndicesAreInt64", request.takes(Type::kInt64, 1)}};
  // Two invocations each write half of an 8-byte element, so the tiling counts 32-bit words instead
  // of elements.
  const fb::Tiling tiling =
      p.element_bytes() == 8 ? tiles(1, 1, output_bytes / 4, 1, 1) : words(request);
  return Recipe{"gather", constants + extents_of(*p.extents()), tiling};
}

}  // namespace ingot::spirv
