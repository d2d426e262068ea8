// Implements `PlanBuilder`, which assembles plans by hand for the Vulkan tests.
#include "tests/vulkan/plan_builder.h"

#include <doctest/doctest.h>

#include <cstring>

#include "base/rounding.h"
#include "compiler/emit/spirv/shaders.h"

namespace ingot::testing {

fb::Operand PlanBuilder::reserve(std::size_t bytes, fb::Region region, std::size_t skew) {
  std::uint32_t& used = region == fb::Region::Arena ? plan_.arena_bytes : plan_.state_bytes;
  const fb::Operand operand(used + skew, bytes, region);
  used += round_up(skew + bytes, kAlignment);
  return operand;
}

fb::Operand PlanBuilder::constant(const Bytes& bytes, std::size_t skew) {
  const std::size_t offset = round_up(plan_.constants.size(), kAlignment) + skew;
  plan_.constants.resize(offset + bytes.size());
  std::memcpy(&plan_.constants[offset], bytes.data(), bytes.size());
  return fb::Operand(offset, bytes.size(), fb::Region::Constants);
}

void PlanBuilder::add_step(const Kernel& kernel, const Bytes& params,
                           std::vector<fb::Operand> inputs, fb::Operand output) {
  auto step = std::make_unique<fb::StepT>();
  step->name = "step " + std::to_string(plan_.steps.size());
  step->kernel = plan_.kernels.size();
  step->params = constant(params);
  step->inputs = std::move(inputs);
  step->output = output;
  plan_.kernels.emplace_back(kernel.name);
  plan_.steps.push_back(std::move(step));
}

void PlanBuilder::add_ports(fb::Operand input, fb::Operand output) {
  const auto port = [](const char* name, fb::Operand data) {
    return std::make_unique<fb::PortT>(fb::PortT{.name = name,
                                                 .type = static_cast<std::uint8_t>(Type::kInt32),
                                                 .shape = {data.bytes() / 4},
                                                 .data = data});
  };
  plan_.inputs.push_back(port("x", input));
  plan_.outputs.push_back(port("y", output));
}

Bytes PlanBuilder::for_vulkan(const VulkanOptions& options, std::vector<std::string>* notes) const {
  const Bytes bytes = for_cpu();
  fb::PlanT plan;
  open_plan(bytes).root().UnPackTo(&plan);
  const std::vector<std::string> said = add_shaders(plan, options);
  if (notes != nullptr) *notes = said;
  return serialize_plan(plan);
}

const Kernel& own_copy() {
  static const Kernel kOwn{"app_copy", kernels::copy.measure, kernels::copy.count_tiles,
                           kernels::copy.run};
  return kOwn;
}

Plan open_plan(const Bytes& bytes) {
  static const auto kTable = [] {
    std::vector<const Kernel*> table(kernels::all().begin(), kernels::all().end());
    table.push_back(&own_copy());
    return table;
  }();
  const Result<Plan> plan = Plan::open(bytes, kTable);
  REQUIRE(to_string(plan.error().code) == to_string(Code::kOk));
  return *plan;
}

}  // namespace ingot::testing
