#include "compiler/lower/lowering.h"

#include "compiler/error.h"
#include "compiler/lower/strides.h"
#include "kernels/common/expect.h"

namespace ingot {
namespace {

void lower_op(Lowering& to, const Node& node, const op::Input& /*op*/) { to.access(&node); }

// A constant gets a buffer only if a step reads it as it is.
void lower_op(Lowering& /*to*/, const Node& /*node*/, const op::Constant& /*op*/) {}

// The passes leave none.
void lower_op(Lowering& /*to*/, const Node& /*node*/, const op::Dequantize& /*op*/) {
  expect(false);
}

void lower_op(Lowering& to, const Node& node, const op::View& /*op*/) {
  to.set_access(&node, to.access(node.inputs[0]));
}

}  // namespace

void Lowering::lower(const Node& node) {
  std::visit([&](const auto& op) { lower_op(*this, node, op); }, node.op);
}

Access Lowering::access(Value value) {
  if (!accesses_.contains(value))
    set_access(value, add_buffer({value->element(), value->type.bytes(), value->data}));
  return accesses_.at(value);
}

Access Lowering::add_constant(Type type, Bytes bytes) {
  const std::size_t size = bytes.size();
  return add_buffer({type, size, std::make_shared<const Bytes>(std::move(bytes))});
}

Access Lowering::access_in_place(Value value) {
  const Value moved = value->as<op::View>() != nullptr ? value->inputs[0] : value;
  const auto* slice = moved->as<op::Slice>();
  if (slice == nullptr) return access(value);
  const Shape strides = dense_strides(moved->inputs[0]->shape());
  const Shape dense = dense_strides(moved->shape());
  std::int64_t first = 0;
  for (std::size_t axis = 0; axis < moved->rank(); ++axis) {
    if (moved->shape()[axis] != 1 && slice->steps[axis] * strides[axis] != dense[axis])
      return access(value);
    first += slice->starts[axis] * strides[axis];
  }
  const Access whole = access(moved->inputs[0]);
  return {whole.buffer,
          whole.offset + static_cast<std::size_t>(first) * element_bytes(value->element()),
          value->type.bytes()};
}

Access Lowering::derive_constant(Value source, Shape recipe, const std::function<Bytes()>& make) {
  const auto [entry, is_new] = derived_.try_emplace({source, std::move(recipe)});
  if (is_new) entry->second = add_constant(source->element(), make());
  return entry->second;
}

std::optional<Access> Lowering::add_scratch(std::uint64_t bytes) {
  if (bytes == 0 || !target_.has_simd) return std::nullopt;
  return add_buffer({Type::kUint8, bytes});
}

Access Lowering::add_buffer(Buffer buffer) {
  program_.buffers.push_back(std::move(buffer));
  return {program_.buffers.size() - 1, 0, program_.buffers.back().bytes};
}

Step& Lowering::add_step(const Node& node, const Kernel& kernel, Bytes params, Operands inputs,
                         Precision precision) {
  while (!inputs.back()) inputs.pop_back();
  Step step{.name = node.name,
            .kernel = &kernel,
            .params = std::move(params),
            .inputs = std::move(inputs),
            .output = access(&node),
            .precision = node.element() == Type::kFloat32 ? precision : Precision::kMoves};
  require(kernel.measure(step.params, step.footprint),
          "its operands are beyond the limits of the {} kernel", kernel.family());
  return program_.steps.emplace_back(std::move(step));
}

}  // namespace ingot
