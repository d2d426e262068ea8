// Builds the hand-written plan that sample.h declares.
#include "tests/runtime/sample.h"

#include <algorithm>

#include "kernels/elementwise/elementwise_generated.h"
#include "kernels/gather/gather_generated.h"

namespace ingot::testing {
namespace {

fb::Operand add_constant(fb::PlanT& plan, const Bytes& bytes) {
  const auto offset = static_cast<std::uint32_t>((plan.constants.size() + 7) / 8 * 8);
  plan.constants.resize(offset);
  for (const std::byte byte : bytes) plan.constants.push_back(static_cast<std::uint8_t>(byte));
  return {offset, static_cast<std::uint32_t>(bytes.size()), fb::Region::Constants};
}

void add_step(fb::PlanT& plan, const char* name, const Kernel& kernel, const Bytes& params,
              std::vector<fb::Operand> inputs, fb::Operand output) {
  auto& step = *plan.steps.emplace_back(std::make_unique<fb::StepT>());
  step.name = name;
  step.kernel = static_cast<std::uint16_t>(plan.kernels.size());
  plan.kernels.emplace_back(kernel.name);
  step.params = add_constant(plan, params);
  step.inputs = std::move(inputs);
  step.output = output;
}

std::unique_ptr<fb::PortT> port(const char* name, Type type, std::vector<std::uint32_t> shape,
                                fb::Operand data) {
  return std::make_unique<fb::PortT>(fb::PortT{.name = name,
                                               .type = static_cast<std::uint8_t>(type),
                                               .shape = std::move(shape),
                                               .data = data});
}

}  // namespace

fb::PlanT sample_plan() {
  fb::PlanT plan;
  plan.target = "cortex-m0";
  plan.arena_bytes = kSampleArenaBytes;
  const fb::Operand indices(0, 8, fb::Region::Arena);
  const fb::Operand rows(16, 16, fb::Region::Arena);
  const fb::Operand table = add_constant(plan, to_bytes(std::array<float, 6>{1, 2, 3, 4, 5, 6}));
  plan.inputs.push_back(port("indices", Type::kInt32, {2}, indices));
  plan.outputs.push_back(port("rows", Type::kFloat32, {2, 2}, rows));
  add_step(plan, "pick", kernels::gather_i32,
           serialize_params(fb::GatherT{.extents = {3}, .count = 2, .inner = 2}), {table, indices},
           rows);
  add_step(plan, "double", kernels::elementwise_add_f32,
           serialize_params(fb::ElementwiseT{.axes = {{4, 1, 1, 0}}}), {rows, rows}, rows);
  plan.metadata.push_back(
      std::make_unique<fb::MetadataT>(fb::MetadataT{.key = "version", .value = "7"}));
  return plan;
}

Flash::Flash(const fb::PlanT& plan) {
  const Bytes serialized = serialize_plan(plan);
  size_ = serialized.size();
  REQUIRE(size_ <= storage_.size());
  std::ranges::copy(serialized, storage_.begin());
}

}  // namespace ingot::testing
