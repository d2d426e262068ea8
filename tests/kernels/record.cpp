// Writes the harness's small cases as plans of one step. tests/frozen keeps some of them
// permanently, and the fuzzer uses them as seeds. Each plan's second output is a constant that
// holds the expected value of its first output.
#include <ingot/type.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include "base/rounding.h"
#include "format/plan_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {

void record_case(const KernelCase& test, const Outcome& expected, const std::string& folder) {
  fb::PlanT plan;
  const auto constant = [&](const Bytes& bytes) {
    if (bytes.empty()) return fb::Operand();
    const std::size_t offset = round_up(plan.constants.size(), kAlignment);
    plan.constants.resize(offset + bytes.size());
    std::memcpy(&plan.constants[offset], bytes.data(), bytes.size());
    return fb::Operand(offset, bytes.size(), fb::Region::Constants);
  };
  fb::StepT& step = *plan.steps.emplace_back(std::make_unique<fb::StepT>());
  plan.target = "any";
  plan.kernels = {step.name = test.kernel.name};
  step.params = constant(test.params);
  for (const Bytes& input : test.inputs) step.inputs.push_back(constant(input));
  step.output = fb::Operand(0, expected.output.size(), fb::Region::Arena);
  plan.arena_bytes = round_up(expected.output.size(), kAlignment);
  if (test.scratch_bytes != 0 && test.scratch_bytes < 1 << 17) {
    step.scratch = std::make_unique<fb::Operand>(
        plan.arena_bytes, round_up(test.scratch_bytes, kAlignment), fb::Region::Arena);
    plan.arena_bytes += step.scratch->bytes();
  }
  for (const fb::Operand& data : {step.output, constant(expected.output)}) {
    plan.outputs.push_back(
        std::make_unique<fb::PortT>(fb::PortT{.name = "y",
                                              .type = static_cast<std::uint8_t>(Type::kUint8),
                                              .shape = {data.bytes()},
                                              .data = data}));
  }
  plan.metadata.push_back(std::make_unique<fb::MetadataT>(
      fb::MetadataT{.key = "tolerance", .value = std::to_string(test.tolerance)}));

  static std::map<const Kernel*, unsigned> counts;
  if (!expected.status || plan.constants.size() > 32'000 || counts[&test.kernel] == 100) return;
  const Bytes bytes = serialize_plan(plan);
  std::ofstream(folder + "/" + step.name + "." + std::to_string(counts[&test.kernel]++) + ".plan",
                std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

}  // namespace ingot::testing
