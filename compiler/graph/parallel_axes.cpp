#include "compiler/graph/parallel_axes.h"

#include <algorithm>

namespace ingot {
namespace {

// One axis of a node's result. It has a function for each operation.
class ResultAxis {
 public:
  using Answer = std::optional<InputAxes>;

  ResultAxis(const Node& node, std::size_t axis, std::int64_t period)
      : node_(node), axis_(axis), period_(period) {}

  Answer operator()(const op::Elementwise& /*op*/) const { return broadcasting(); }
  Answer operator()(const op::Chain& /*op*/) const { return broadcasting(); }
  Answer operator()(const op::IntegerElementwise& /*op*/) const { return broadcasting(); }
  Answer operator()(const op::Lookup& /*op*/) const { return same_axis_if(true); }
  Answer operator()(const op::Bucketize& /*op*/) const { return same_axis_if(true); }
  Answer operator()(const op::Dequantize& /*op*/) const {
    const auto& scales = node_.inputs[0]->type.quantization;
    return same_axis_if(scales && (scales->is_per_tensor() || scales->axis != axis_));
  }

  Answer operator()(const op::Transpose& op) const { return InputAxes{op.order[axis_]}; }
  Answer operator()(const op::Slice& op) const {
    if (op.steps[axis_] == 0) return InputAxes(1);
    return same_axis_if(op.steps[axis_] == 1 && op.starts[axis_] % period_ == 0 &&
                        has_whole_periods());
  }
  Answer operator()(const op::Concat& /*op*/) const {
    return same_axis_if(has_whole_periods(), node_.inputs.size());
  }
  Answer operator()(const op::Pad& op) const {
    return same_axis_if(op.before[axis_] == 0 && keeps_extent());
  }

  // The result has the table's axes before `op.axis`, those of the look-ups, and the table's rest.
  Answer operator()(const op::Gather& op) const {
    if (axis_ < op.batch_axes) return InputAxes{axis_, axis_};
    if (axis_ < op.axis) return InputAxes{axis_, {}};
    const std::size_t table_rank = node_.inputs[0]->rank();
    if (node_.rank() - axis_ > table_rank - op.axis - op.depth)
      return InputAxes{{}, op.batch_axes + axis_ - op.axis};
    const std::size_t in_table = table_rank - (node_.rank() - axis_);
    return op.per_element ? InputAxes{in_table, axis_} : InputAxes{in_table, {}};
  }
  Answer operator()(const op::Scatter& op) const {
    if (op.per_element) return same_axis_if(axis_ != op.axis, 3);
    if (axis_ < op.axis + op.depth) return std::nullopt;
    return InputAxes{axis_, {}, node_.inputs[2]->rank() - (node_.rank() - axis_)};
  }

  Answer operator()(const op::Matmul& op) const {
    InputAxes axes = broadcasting();
    const bool is_column = is_last();
    if (is_column && op.integer && op.integer->scales.size() > 1) return std::nullopt;
    if (is_column) axes[0].reset();
    if (is_column) axes[1] = node_.inputs[1]->rank() - (op.b_is_transposed ? 2 : 1);
    if (axis_ + 2 == node_.rank()) axes[1].reset();
    return axes;
  }
  Answer operator()(const op::Conv& op) const {
    Answer axes = same_axis_if(axis_ == 0 || has_one_tap(op.window));
    if (axes && axes->size() > 3) (*axes)[3] = axis_;  // The residual.
    return axes;
  }
  Answer operator()(const op::Pool& op) const {
    return same_axis_if(axis_ == 0 || is_last() || has_one_tap(op.window));
  }
  Answer operator()(const op::Resize& /*op*/) const {
    return same_axis_if(axis_ == 0 || is_last());
  }

  Answer operator()(const op::Reduce& op) const {
    return same_axis_if(axis_ < op.first || axis_ >= op.end);
  }
  Answer operator()(const op::Scan& op) const { return same_axis_if(axis_ != op.axis); }
  Answer operator()(const op::Softmax& op) const { return same_axis_if(axis_ != op.axis); }
  Answer operator()(const op::TopK& /*op*/) const { return same_axis_if(!is_last()); }
  Answer operator()(const op::IntegerSoftmax& /*op*/) const { return same_axis_if(!is_last()); }
  Answer operator()(const op::IntegerLogSoftmax& /*op*/) const { return same_axis_if(!is_last()); }
  Answer operator()(const op::Couple& /*op*/) const { return same_axis_if(!is_last()); }
  Answer operator()(const op::Forest& /*op*/) const { return same_axis_if(!is_last()); }
  Answer operator()(const op::Gates& /*op*/) const { return same_axis_if(axis_ == 0, 3); }
  Answer operator()(const op::IntegerGates& /*op*/) const { return same_axis_if(axis_ == 0, 3); }

  Answer operator()(const auto& /*op*/) const { return std::nullopt; }

 private:
  bool is_last() const { return axis_ + 1 == node_.rank(); }
  bool keeps_extent() const { return node_.inputs[0]->shape()[axis_] == node_.shape()[axis_]; }
  bool has_whole_periods() const {
    return std::ranges::all_of(node_.inputs,
                               [&](Value input) { return input->shape()[axis_] % period_ == 0; });
  }
  bool has_one_tap(const Window& window) const {
    return (axis_ == 1 || axis_ == 2) && window[axis_ - 1] == Sweep{} && keeps_extent();
  }

  // The first `count` inputs have the axis where the result has it.
  Answer same_axis_if(bool is_parallel, std::size_t count = 1) const {
    if (!is_parallel) return std::nullopt;
    InputAxes axes(node_.inputs.size());
    std::fill_n(axes.begin(), count, axis_);
    return axes;
  }

  // The inputs' last axes meet the result's, as in NumPy.
  InputAxes broadcasting() const {
    const std::size_t from_end = node_.rank() - axis_;
    InputAxes axes;
    for (const Value input : node_.inputs) {
      axes.emplace_back();
      if (from_end <= input->rank() && input->shape()[input->rank() - from_end] != 1)
        axes.back() = input->rank() - from_end;
    }
    return axes;
  }

  const Node& node_;
  std::size_t axis_;
  std::int64_t period_;
};

}  // namespace

std::optional<InputAxes> parallel_input_axes(const Node& node, std::size_t axis,
                                             std::int64_t period) {
  return std::visit(ResultAxis(node, axis, period), node.op);
}

}  // namespace ingot
