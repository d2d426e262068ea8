// Follows the rows of a batch through each kind of graph operation.
#include "compiler/import/row_trace.h"

#include <algorithm>
#include <cstring>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ops/ops.h"

namespace ingot {
namespace {

// Returns the stride of `axis` in `value`, in elements.
std::int64_t elements_after(Value value, std::size_t axis) {
  return count_between(value->shape(), axis + 1, value->rank());
}

// If `indices` was made by stacking `depth` tensors along its last axis, one for each coordinate,
// returns those tensors. Otherwise returns an empty list.
Values stacked_coordinates(Value indices, std::size_t depth) {
  if (indices->is<op::View>()) indices = indices->inputs[0];
  const auto* stack = indices->as<op::Concat>();
  const bool is_stack = stack != nullptr && stack->axis + 1 == indices->rank() &&
                        indices->inputs.size() == depth &&
                        std::cmp_equal(indices->shape().back(), depth);
  return is_stack ? indices->inputs : Values();
}

// Returns whether `numbers`, viewed as [blocks][rows][stride], increase by exactly `growth` from
// each row to the next.
bool grows_with_row(const Shape& numbers, std::int64_t rows, std::int64_t stride,
                    std::int64_t growth) {
  if (stride == 0 || std::ssize(numbers) % (rows * stride) != 0) return false;
  for (std::int64_t i = 0; i < std::ssize(numbers); ++i) {
    if (i / stride % rows == 0) continue;
    const std::int64_t number = numbers[static_cast<std::size_t>(i)];
    if ((growth != 0 && number < 0) ||
        number - growth != numbers[static_cast<std::size_t>(i - stride)])
      return false;
  }
  return true;
}

}  // namespace

RowTrace::RowTrace(const Graph& graph, std::int64_t rows,
                   const std::map<Value, std::size_t>& row_axes)
    : graph_(graph), rows_(rows), found_(graph.size()) {
  for (const auto& [input, axis] : row_axes) found_[input->id].stride = elements_after(input, axis);
  for (const Value node : graph.live_nodes()) {
    if (!node->inputs.empty()) found_[node->id] = trace(node);
  }
}

Value RowTrace::find_mixer(bool outputs_need_rows_first) {
  for (const GraphPort& output : graph_.outputs()) {
    const Value value = output.value;
    if (found_[value->id].mixer != nullptr) return found_[value->id].mixer;
    if (outputs_need_rows_first && !suits(value, value->count() / rows_)) return value;
  }
  for (const GraphState& state : graph_.states()) {
    if (found_[state.next->id].mixer != nullptr) return found_[state.next->id].mixer;
  }
  return nullptr;
}

// Finds the axis of `value` that holds rows with this `stride`. Returns nothing if the rows are
// spread across two axes.
std::optional<RowTrace::Place> RowTrace::place_of(Value value, std::int64_t stride) const {
  for (std::size_t axis = 0; axis < value->rank(); ++axis) {
    const std::int64_t after = elements_after(value, axis);
    if (after != 0 && stride >= after && stride % after == 0 &&
        value->shape()[axis] % (stride / after * rows_) == 0)
      return Place{axis, stride / after};
  }
  return std::nullopt;
}

RowTrace::Rows RowTrace::trace(Value node) {
  const Values& inputs = node->inputs;
  const auto depends_on_rows = [&](Value input) {
    return found_[input->id].stride != 0 || found_[input->id].mixer != nullptr;
  };
  const auto first = std::ranges::find_if(inputs, depends_on_rows);
  if (first == inputs.end()) return {};
  if (node->is<op::View>()) return found_[inputs[0]->id];

  // Gathers and scatters are tried before the check for mixed inputs. Their indices may stack
  // constant row numbers with other coordinates, which counts as mixing but is harmless here.
  std::int64_t stride = 0;
  if (const auto* gather = node->as<op::Gather>();
      gather != nullptr && gather->batch_axes == 0 && !gather->per_element)
    stride = through_coordinates(node, gather->axis, gather->depth);
  if (const auto* scatter = node->as<op::Scatter>(); scatter != nullptr && !scatter->per_element)
    stride = through_coordinates(node, scatter->axis, scatter->depth);
  if (stride != 0) return {stride};

  for (const Value input : inputs) {
    if (found_[input->id].mixer != nullptr) return found_[input->id];
  }
  stride = node->is<op::Bags>()
               ? through_bags(node)
               : through_parallel_axis(node, static_cast<std::size_t>(first - inputs.begin()));
  return stride != 0 ? Rows{stride} : Rows{.mixer = node};
}

std::int64_t RowTrace::through_parallel_axis(Value node, std::size_t input) {
  const Values& inputs = node->inputs;
  const std::optional<Place> place = place_of(inputs[input], found_[inputs[input]->id].stride);
  if (!place) return 0;
  const std::int64_t period = place->step * rows_;
  for (std::size_t axis = 0; axis < node->rank(); ++axis) {
    if (node->shape()[axis] % period != 0) continue;
    const std::optional<InputAxes> axes = node->op->parallel_axes({*node, axis, period});
    if (!axes || (*axes)[input] != place->axis) continue;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const std::optional<std::size_t> own = (*axes)[i];
      if (own ? !suits(inputs[i], place->step * elements_after(inputs[i], *own))
              : found_[inputs[i]->id].stride != 0)
        return 0;
    }
    for (const Value operand : inputs) {
      if (operand->is_constant()) constant_uses_.emplace_back(node, operand);
    }
    return place->step * elements_after(node, axis);
  }
  return 0;
}

// Follows the rows through a gather or scatter that indexes the axis holding the rows, which is
// what exporters write for x[arange(rows), column] and x[:, 0] = y. The coordinate for that axis
// must be a constant that keeps each row's look-ups within the same row.
std::int64_t RowTrace::through_coordinates(Value node, std::size_t axis, std::size_t depth) {
  const Value table = node->inputs[0];
  const Value indices = node->inputs[1];
  const bool is_scatter = node->is<op::Scatter>();
  std::int64_t table_stride = found_[table->id].stride;
  if (table_stride == 0 && is_scatter) table_stride = table->count() / rows_;
  const std::optional<Place> place = place_of(table, table_stride);
  if (!place || place->axis < axis || place->axis >= axis + depth || !suits(table, table_stride))
    return 0;

  const Values parts = stacked_coordinates(indices, depth);
  const std::size_t own = place->axis - axis;
  if (parts.empty() ? !indices->is_constant() : !parts[own]->is_constant()) return 0;
  const auto coordinate = [&](std::size_t which) {
    if (!parts.empty()) return parts[which]->tensor().integers();
    const Shape all = indices->tensor().integers();
    Shape column;
    for (std::size_t i = which; i < all.size(); i += depth) column.push_back(all[i]);
    return column;
  };
  const Shape positions = coordinate(own);
  const auto row_at = [&](std::int64_t position) { return position / place->step % rows_; };
  const std::int64_t stride = std::ranges::find(positions, 1, row_at) - positions.begin();
  if (!grows_with_row(positions, rows_, stride, place->step)) return 0;
  for (std::int64_t i = 0; i < std::ssize(positions); ++i) {
    const std::int64_t position = positions[static_cast<std::size_t>(i)];
    if (position < 0 || row_at(position) != i / stride % rows_) return 0;
  }
  for (std::size_t other = 0; other < depth; ++other) {
    if (other != own && !(parts.empty() ? grows_with_row(coordinate(other), rows_, stride, 0)
                                        : suits(parts[other], stride)))
      return 0;
  }
  const std::int64_t picked_stride = stride * elements_after(table, axis + depth - 1);
  if (!is_scatter) return picked_stride;
  return suits(node->inputs[2], picked_stride) ? table_stride : 0;
}

// Follows the rows through an embedding bag. Its offsets must be constants that split every row's
// indices into bags in the same way.
std::int64_t RowTrace::through_bags(Value node) {
  const Values& inputs = node->inputs;
  const std::int64_t bags = node->shape()[0];
  const std::int64_t length = inputs[1]->count() / rows_;
  if (found_[inputs[0]->id].stride != 0 || !inputs[2]->is_constant() ||
      length * rows_ != inputs[1]->count() || !suits(inputs[1], length) ||
      (inputs.size() > 3 && !suits(inputs[3], length)))
    return 0;
  Shape offsets = inputs[2]->tensor().integers();
  if (offsets[0] != 0 || (std::ssize(offsets) > bags && offsets.back() != inputs[1]->count()))
    return 0;
  offsets.resize(static_cast<std::size_t>(bags));
  return bags % rows_ == 0 && grows_with_row(offsets, rows_, bags / rows_, length)
             ? node->count() / rows_
             : 0;
}

bool RowTrace::suits(Value value, std::int64_t stride) {
  const Rows& rows = found_[value->id];
  return rows.mixer == nullptr &&
         (rows.stride != 0 ? rows.stride == stride : repeats(value, stride));
}

// Returns whether `shared`, a value that depends on no row, is identical for every row of this
// `stride`. The search walks backwards through the graph until each path ends at a broadcast, a
// constant or a state.
bool RowTrace::repeats(Value shared, std::int64_t stride) {
  std::set<std::pair<Value, std::int64_t>> seen;
  for (std::vector pending{std::pair(shared, stride)}; !pending.empty();) {
    const auto [value, own_stride] = pending.back();
    pending.pop_back();
    if (known_to_repeat_.contains({value, own_stride}) || !seen.emplace(value, own_stride).second)
      continue;
    if (value->is_constant()) {
      if (!bytes_repeat(*value->data, value, own_stride)) return false;
    } else if (value->is<op::Input>()) {
      const auto state = std::ranges::find(graph_.states(), value, &GraphState::value);
      if (state == graph_.states().end() || !bytes_repeat(state->initial, value, own_stride))
        return false;
    } else if (value->is<op::View>()) {
      pending.emplace_back(value->inputs[0], own_stride);
    } else {
      const std::optional<Place> place = place_of(value, own_stride);
      if (!place) return false;
      const std::optional<InputAxes> axes =
          value->op->parallel_axes({*value, place->axis, place->step * rows_});
      if (!axes) return false;
      for (std::size_t i = 0; i < axes->size(); ++i) {
        const Value input = value->inputs[i];
        if (const std::optional<std::size_t> axis = (*axes)[i])
          pending.emplace_back(input, place->step * elements_after(input, *axis));
      }
    }
  }
  known_to_repeat_.merge(seen);
  return true;
}

bool RowTrace::bytes_repeat(const Bytes& bytes, Value value, std::int64_t stride) const {
  const std::size_t row = static_cast<std::size_t>(stride) * element_bytes(value->element());
  const std::size_t block = row * static_cast<std::size_t>(rows_);
  for (std::size_t at = 0; at < bytes.size(); at += block) {
    if (block == 0 || bytes.size() - at < block ||
        std::memcmp(&bytes[at], &bytes[at + row], block - row) != 0)
      return false;
  }
  return true;
}

}  // namespace ingot
