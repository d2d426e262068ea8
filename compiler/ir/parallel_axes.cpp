// The helpers of `ResultAxis`, which build the common answers to `parallel_axes`.
#include "compiler/ir/parallel_axes.h"

#include <algorithm>
#include <optional>

namespace ingot {

bool ResultAxis::has_whole_periods() const {
  return std::ranges::all_of(node.inputs,
                             [&](Value input) { return input->shape()[axis] % period == 0; });
}

std::optional<InputAxes> ResultAxis::same_axis_if(bool is_parallel, std::size_t count) const {
  if (!is_parallel) return std::nullopt;
  InputAxes axes(node.inputs.size());
  std::fill_n(axes.begin(), count, axis);
  return axes;
}

InputAxes ResultAxis::broadcasting() const {
  const std::size_t from_end = node.rank() - axis;
  InputAxes axes;
  for (const Value input : node.inputs) {
    axes.emplace_back();
    if (from_end <= input->rank() && input->shape()[input->rank() - from_end] != 1)
      axes.back() = input->rank() - from_end;
  }
  return axes;
}

}  // namespace ingot
