// Runs the kernel tests' cases as shaders on Vulkan, and compares them with the portable kernels.
#include <ingot/crc32.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/rounding.h"
#include "compiler/emit/spirv/tile_map.h"
#include "format/schema.h"
#include "kernels/catalog/catalog.h"
#include "tests/kernels/harness.h"
#include "tests/vulkan/limits.h"
#include "tests/vulkan/rig.h"

namespace ingot::testing {
namespace {

// Returns whether the case should have a shader. The exceptions are listed here, and not taken from
// the compiler, so that a shader cannot drop out unnoticed. docs/vulkan.md lists the same kernels.
bool has_shader(const KernelCase& test) {
  const Entry& entry = entry_of(test.kernel);
  static const std::set<std::string_view> kWithout{
      "sin",          "cos",           "tan",          "asin",          "acos",
      "atan",         "sinh",          "cosh",         "asinh",         "acosh",
      "atanh",        "over_root",     "log_softmax",  "couple",        "chain",
      "winograd2_in", "winograd2_out", "winograd4_in", "winograd4_out", "analysis"};
  for (const Kernel* kernel :
       {&kernels::elementwise_rem_f32, &kernels::elementwise_mod_f32, &kernels::elementwise_pow_i32,
        &kernels::elementwise_pow_i64, &kernels::elementwise_qdiv_i8, &kernels::int16_conv_f32,
        &kernels::int16_depthwise_f32}) {
    if (entry.kernel == kernel) return false;
  }
  if (entry.family == "control" || entry.family == "detect") return false;
  const bool has_layer_norm =
      entry.family == "recurrent" && test.inputs.size() > 4 && !test.inputs[4].empty();
  return !kWithout.contains(entry.function) && !has_layer_norm;
}

// Returns whether to run this case as a shader too. Some suites draw hundreds of cases, and each
// needs a pipeline of its own. Unless INGOT_ALL_SHADERS is set, those run only the first four cases
// of each kernel and then every tenth.
bool is_due(const Kernel& kernel) {
  static std::map<const Kernel*, unsigned> seen;
  static const std::set<std::string_view> kSampled{"coded", "conv",      "depthwise", "matmul",
                                                   "pool",  "recurrent", "resize"};
  const unsigned turn = seen[&kernel]++;
  const Entry& entry = entry_of(kernel);
  const bool quantizes = entry.function == "quantize_even" || entry.function == "quantize_away";
  const bool is_quantized_map =
      entry.family == "elementwise" && entry.sets == Sets::kInt8 && entry.result == Type::kInt8;
  const bool is_sampled =
      kSampled.contains(entry.family) || entry.function == "bags" || quantizes || is_quantized_map;
  return !is_sampled || turn < 4 || turn % 10 == 0 || std::getenv("INGOT_ALL_SHADERS") != nullptr;
}

// A plan with the case as its one step. From case to case, the operands vary in their regions and
// in their offsets within a word.
struct OneStep {
  explicit OneStep(const KernelCase& test, bool marks = false) {
    const Footprint footprint = measure(test.kernel, test.params);
    Dice dice(crc32(test.params));
    for (std::size_t i = 0; i < test.inputs.size(); ++i) {
      const Bytes& bytes = test.inputs[i];
      const auto region =
          marks ? fb::Region::Constants
                : dice.one_of({fb::Region::Constants, fb::Region::Arena, fb::Region::State});
      const std::size_t skew =
          footprint.inputs[i].element_bytes * dice.one_of({0, 0, 0, 0, 0, 1, 2, 3});
      inputs.push_back(bytes.empty() ? fb::Operand()
                       : region == fb::Region::Constants
                           ? builder.constant(bytes, skew)
                           : builder.reserve(bytes.size(), region, skew));
    }
    const std::uint32_t bytes = footprint.output.bytes();
    words = builder.reserve(marks ? round_up(bytes, 4) + 64 : bytes,
                            marks || dice.flip() ? fb::Region::Arena : fb::Region::State);
    output = {words.offset(), bytes, words.region()};
    // A shader must also be right where its kernel allows the output to overwrite an input.
    const auto* shared = std::ranges::find(footprint.inputs, true, &Extent::may_be_output);
    if (!marks && shared != footprint.inputs.end() && shared->bytes() == bytes &&
        (entry_of(test.kernel).family != "elementwise" || dice.flip()))
      inputs.at(static_cast<std::size_t>(shared - footprint.inputs.begin())) = output;
    builder.add_step(test.kernel, test.params, inputs, output);
    if (!marks) return;
    // With these words as its input and output, a whole run uploads their junk first and downloads
    // all of them afterwards.
    builder.add_step(test.kernel, test.params, inputs, builder.reserve(bytes));
    builder.add_ports(words, words);
  }

  PlanBuilder builder;
  std::vector<fb::Operand> inputs;
  fb::Operand output;
  // The output's words. If the shader marks their writers, some words past the output are included.
  fb::Operand words;
};

// Returns the next set of shader options in a cycle. Lavapipe is too slow to try each case with all
// of them. The cycle's length is 7 so that it does not line up with the suites' own loops.
VulkanOptions take_turns() {
  constexpr std::array<VulkanOptions, 7> kTurns{{{},
                                                 {.uses_shared_memory = true},
                                                 {32, 1, 4},
                                                 {},
                                                 {16, 3, 12, true},
                                                 {128, 8, 8},
                                                 {8, 2, 16, true}}};
  static unsigned turn = 0;
  return kTurns[turn++ % kTurns.size()];
}

Outcome run_shader(const KernelCase& test, const OneStep& step, const Bytes& plan) {
  Rig rig(plan);
  rig.write(step.words, Bytes(step.words.bytes(), kJunk));
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    if (step.inputs[i].region() > fb::Region::Constants) rig.write(step.inputs[i], test.inputs[i]);
  }
  const Status status = rig.runner().run();
  REQUIRE_MESSAGE(rig.backend().in_use(), std::string(rig.backend().reason()));
  // When a step fails, the backend hands it to the CPU, which reports the error.
  REQUIRE(rig.backend().steps_run() == (status ? rig.runner().plan().step_count() : 0));
  return {status, rig.read(step.words)};
}

// Returns whether to check the tile map: true for the first two cases of each family and kind of
// tiling.
bool is_due_for_map(const Kernel& kernel, const fb::Tiling& tiling) {
  static std::map<std::tuple<std::string_view, std::uint32_t, std::uint32_t, bool>, unsigned> seen;
  const std::string_view family = entry_of(kernel).family;
  const bool is_product = family == "matmul" || family == "conv";
  const std::uint32_t kind =
      is_product ? tiling.each_columns() : std::min(tiling.each_columns(), 2U);
  return !tiling.is_scattered() &&
         seen[{family, kind, tiling.rows() > 1, tiling.local_y() != 0}]++ < 2;
}

// Makes each invocation add its own number to the words that it stores, and checks that the result
// agrees with the compiler's tile map.
void check_map(const KernelCase& test, VulkanOptions options) {
  const OneStep step(test, /*marks=*/true);
  options.marks_writers = true;
  const Bytes plan = step.builder.for_vulkan(options);
  fb::DispatchT dispatch;
  at(open_plan(plan).root().steps(), 0).dispatch()->UnPackTo(&dispatch);
  const Geometry geometry = geometry_of(dispatch);
  const std::size_t element_bytes = step.output.bytes() / geometry.elements();
  std::vector<std::uint32_t> expected(
      step.words.bytes() / 4, std::bit_cast<std::uint32_t>(std::array{kJunk, kJunk, kJunk, kJunk}));
  for (std::uint32_t i = 0; i < geometry.invocations(); ++i) {
    const auto [group, local, first, size] = locate(geometry, i);
    for (std::size_t row = first.row; row < first.row + size.row && size.column != 0; ++row) {
      const std::size_t begin = (row * geometry.size.column + first.column) * element_bytes;
      for (std::size_t at = begin; at < begin + size.column * element_bytes; at += 4)
        expected.at(at / 4) += i + 1;
    }
  }
  CHECK((run_shader(test, step, plan).output == to_bytes(expected)));
}

}  // namespace

void check_shaders(const KernelCase& test, const Outcome& expected) {
  if (!has_shader(test) || !is_due(test.kernel)) return;
  // The int8 softmax shader's time grows with the square of a line's length, so it gets one long
  // case.
  static unsigned long_lines = 0;
  if (&test.kernel == &kernels::softmax_i8 && expected.output.size() > 10'000 && long_lines++ > 0 &&
      std::getenv("INGOT_ALL_SHADERS") == nullptr)
    return;
  const OneStep step(test);
  const VulkanOptions options = take_turns();
  INFO(std::string(test.kernel.name), " ", test.label, " in groups of ", options.group_size,
       " and tiles of ", options.tile_rows, "x", options.tile_columns, " shared ",
       options.uses_shared_memory);
  const Bytes plan = step.builder.for_vulkan(options);
  check_limits(plan);
  check_same(test, run_shader(test, step, plan), expected, "Vulkan");
  if (expected.status &&
      is_due_for_map(test.kernel, *at(open_plan(plan).root().steps(), 0).dispatch()->tiling()))
    check_map(test, options);
}

}  // namespace ingot::testing
