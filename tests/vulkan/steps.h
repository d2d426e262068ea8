// Adds small steps with easily predicted results to the plans of the Vulkan tests.
#pragma once

#include "kernels/copy/copy_generated.h"
#include "kernels/gather/gather_generated.h"
#include "kernels/matmul/matmul_generated.h"
#include "tests/vulkan/plan_builder.h"

namespace ingot::testing {

inline Bytes ints(std::initializer_list<std::int32_t> values) { return to_bytes(values); }

// Adds a step that computes output[i] = table[indices[i]], all in int32. The step has a shader, so
// it runs on the GPU.
inline void add_lookup(PlanBuilder& plan, fb::Operand table, fb::Operand indices,
                       fb::Operand output) {
  const fb::GatherT p{.extents = {table.bytes() / 4}, .count = indices.bytes() / 4};
  plan.add_step(kernels::gather_i32, serialize_params(p), {table, indices}, output);
}

// Adds a step that reverses a list of int32s. It uses an application's own kernel, which has no
// shader, so it always runs on the CPU.
inline void add_reversal(PlanBuilder& plan, fb::Operand input, fb::Operand output) {
  const std::uint32_t count = input.bytes() / 4;
  const fb::CopyT p{.axes = {{count, -1, 1, 0}}, .origin = count - 1};
  plan.add_step(own_copy(), serialize_params(p), {input}, output);
}

// Adds a float32 matmul of an m x k and a k x n matrix of ones, and returns its output. Every
// element of the output is k.
inline fb::Operand add_product_of_ones(PlanBuilder& plan, std::uint32_t m, std::uint32_t n,
                                       std::uint32_t k) {
  const fb::Operand ones =
      plan.constant(to_bytes(std::vector<float>(std::size_t{std::max(m, n)} * k, 1)));
  const fb::Operand output = plan.reserve(sizeof(float) * m * n);
  const fb::MatmulT p{.m = m, .n = n, .k = k, .packing = {n, 0}};
  plan.add_step(kernels::matmul_f32, serialize_params(p), {ones, ones}, output);
  return output;
}

}  // namespace ingot::testing
