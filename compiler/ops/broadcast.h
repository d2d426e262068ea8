// Helpers for operations whose inputs broadcast against each other, as in NumPy.
#pragma once

#include <span>
#include <vector>

#include "compiler/ir/constants.h"
#include "compiler/ir/shapes.h"
#include "compiler/program/lowering.h"
#include "compiler/program/split.h"
#include "compiler/program/strides.h"
#include "format/write.h"

namespace ingot {

// Returns the shape to which all of the node's inputs broadcast.
inline Shape broadcast_inputs(const Node& node) {
  Shape shape;
  for (const Value input : node.inputs) shape = broadcast_shapes(shape, input->shape());
  return shape;
}

// Appends a step that runs `kernel` on the node's broadcast inputs. It fills in `params.axes` with
// the loop nest and the inputs' strides.
template <typename Params>
Step& add_broadcasting(Lowering& to, const Node& node, const Kernel& kernel, Params params,
                       Precision precision) {
  Operands inputs;
  std::vector<Shape> strides;
  std::vector<Strided> operands;
  for (const Value input : node.inputs) {
    // Exporters often expand a scalar to the full shape. Such a constant is stored as one element.
    const bool is_one_number = uniform_value(input).has_value();
    strides.push_back(broadcast_strides(is_one_number ? Shape{} : input->shape(), node.rank()));
    operands.push_back({strides.back(), input->element()});
    inputs.emplace_back(
        is_one_number
            ? to.add_constant(
                  input->element(),
                  to_bytes(std::span(*input->data).first(element_bytes(input->element()))))
            : to.access(input));
  }
  operands.push_back({dense_strides(node.shape()), node.element()});
  params.axes = walk_over(node.shape(), strides);
  Step& step = to.add_step(node, kernel, serialize_params(params), std::move(inputs), precision);
  step.rows = split_walk(node.shape(), operands, strides.size(), varying(params, &Params::axes));
  return step;
}

}  // namespace ingot
