// The builder of im2col, and its lowering to one strided copy.
#include "compiler/ops/patches.h"

#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/view.h"
#include "compiler/ops/copy.h"
#include "compiler/ops/window.h"

namespace ingot {
namespace {

Shape shape_of_patches(const Shape& image, const Window& window, std::int64_t groups) {
  return {image[0],
          groups,
          count_outputs(window[0], image[1]),
          count_outputs(window[1], image[2]),
          window[0].taps,
          window[1].taps,
          image[3] / groups};
}

}  // namespace

Value patches_of(Value x, const Window& window, std::int64_t groups) {
  const Shape s = shape_of_patches(x->shape(), window, groups);
  if (window != Window{} || groups != 1)
    x = x->graph->add(op::Patches{window}, {x}, {x->element(), s});
  return reshape(x, {s[0], groups, s[2] * s[3], -1});
}

bool op::Patches::has_valid_type(const Node& node) const {
  const Value x = node.inputs[0];
  return node.has_type(x->element(), shape_of_patches(x->shape(), window, node.shape().at(1)));
}

void op::Patches::lower(Lowering& to, const Node& node) const {
  Reading from = reading_of(node.inputs[0]);
  const Shape s = from.strides;
  from.strides = {s[0],
                  s[3] * node.shape().back(),
                  s[1] * window[0].stride,
                  s[2] * window[1].stride,
                  s[1] * window[0].dilation,
                  s[2] * window[1].dilation,
                  s[3]};
  add_copy(to, node, from, node.shape());
}

std::optional<InputAxes> op::Patches::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(result.axis == 0);
}

}  // namespace ingot
