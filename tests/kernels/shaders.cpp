#include <ingot/crc32.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "tests/kernels/harness.h"
#include "tests/vulkan/rig.h"

namespace ingot::testing {
namespace {

using enum VulkanOptions::MatmulTiles;

// Named here and not asked of the compiler, so that a shader cannot drop out unnoticed.
// docs/vulkan.md lists the same kernels.
bool has_shader(const KernelCase& test) {
  const std::string_view name = test.kernel.name;
  for (const std::string_view part : {"sin", "cos", "tan_", "atan", "rem_f32", "mod_f32", "pow_i",
                                      "qdiv", "over_root", "softmax_log", "softmax_pairs"}) {
    if (name.find(part) != std::string_view::npos) return false;
  }
  return !name.starts_with("recurrent_lstm") || test.inputs.size() <= 4 || test.inputs[4].empty();
}

// These suites draw hundreds of cases, each of which is a pipeline. So unless INGOT_ALL_SHADERS is
// set, only the first few of each kernel and then every tenth run as shaders too.
bool is_due(const Kernel& kernel) {
  static std::map<const Kernel*, unsigned> seen;
  static const std::set<std::string_view> kSampled{"conv", "depthwise", "pool", "recurrent",
                                                   "resize"};
  const unsigned turn = seen[&kernel]++;
  const bool is_sampled =
      kSampled.contains(kernel.family()) || kernel.name.starts_with("gather_bags") ||
      kernel.name.starts_with("elementwise_q") || &kernel == &kernels::matmul_i8_i32;
  return !is_sampled || turn < 4 || turn % 10 == 0 || std::getenv("INGOT_ALL_SHADERS") != nullptr;
}

// A plan of one step, whose operands vary from case to case in their regions, and in how far into a
// word they start.
struct OneStep {
  explicit OneStep(const KernelCase& test) {
    const Footprint footprint = measure(test.kernel, test.params);
    Dice dice(crc32(test.params));
    for (std::size_t i = 0; i < test.inputs.size(); ++i) {
      const Bytes& bytes = test.inputs[i];
      const auto region =
          dice.one_of({fb::Region::Constants, fb::Region::Arena, fb::Region::State});
      const std::size_t skew = footprint.inputs[i].element_bytes * dice.one_of({0, 0, 1, 2, 3});
      inputs.push_back(bytes.empty() ? fb::Operand()
                       : region == fb::Region::Constants
                           ? builder.constant(bytes, skew)
                           : builder.reserve(bytes.size(), region, skew));
    }
    output = builder.reserve(footprint.output.bytes(),
                             dice.one_of({fb::Region::Arena, fb::Region::State}));
    builder.add_step(test.kernel, test.params, inputs, output);
  }

  PlanBuilder builder;
  std::vector<fb::Operand> inputs;
  fb::Operand output;
};

// A pipeline takes lavapipe a tenth of a second, so cases take turns at the two forms of matmul.
// Any three in a row meet both, and a period of five keeps out of step with the suites' loops.
VulkanOptions take_turns() {
  static unsigned turn = 0;
  return {.matmul_tiles = turn++ % 5 % 2 == 0 ? kRegister : kShared};
}

Outcome run(const KernelCase& test, const OneStep& step, const VulkanOptions& options) {
  Rig rig(step.builder.for_vulkan(options));
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    if (step.inputs[i].region() > fb::Region::Constants) rig.write(step.inputs[i], test.inputs[i]);
  }
  rig.write(step.output, Bytes(step.output.bytes(), kJunk));
  const Status status = rig.runner().run();
  REQUIRE_MESSAGE(rig.backend().in_use(), std::string(rig.backend().reason()));
  // A step that fails is the CPU's to report.
  REQUIRE(rig.backend().steps_run() == (status ? 1 : 0));
  return {status, rig.read(step.output)};
}

}  // namespace

void check_shaders(const KernelCase& test, const Outcome& expected) {
  if (!has_shader(test) || !is_due(test.kernel)) return;
  INFO(std::string(test.kernel.name), " ", test.label);
  const OneStep step(test);
  const VulkanOptions options = take_turns();
  check_same(test, run(test, step, options), expected,
             options.matmul_tiles == kShared ? "Vulkan, shared tiles" : "Vulkan");
}

}  // namespace ingot::testing
