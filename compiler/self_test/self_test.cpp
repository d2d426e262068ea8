#include "compiler/self_test/self_test.h"

#include <ingot/kernels.h>

#include "compiler/describe.h"
#include "compiler/emit/constants.h"
#include "compiler/emit/serialize.h"
#include "compiler/error.h"
#include "compiler/self_test/host_runner.h"
#include "compiler/self_test/probes.h"
#include "compiler/self_test/ranges.h"
#include "compiler/self_test/rehearsal.h"

namespace ingot {
namespace {

struct Attempt {
  fb::SelfTestT test;
  Rehearsal rehearsal;

  bool hides_state(const Plan& plan) const {
    return plan.state_bytes() != 0 && !rehearsal.second_run_differs;
  }
  // Lower is better, and all zeros is perfect.
  auto flaws(const Plan& plan) const {
    return std::tuple(!rehearsal.failure, rehearsal.has_nonfinite_output, hides_state(plan),
                      rehearsal.unchecked_steps);
  }
};

Attempt try_seed(const Plan& plan, const Program& program,
                 const std::vector<Suggestion>& suggestions, int narrowing, std::uint32_t seed) {
  Attempt attempt;
  attempt.test.seed = seed;
  for (std::size_t i = 0; i < plan.input_count(); ++i) {
    fb::TestInputT& input = *attempt.test.inputs.emplace_back(std::make_unique<fb::TestInputT>());
    if (!suggestions[i].data.empty()) continue;
    const ValueRange range = narrowed(suggestions[i].range, plan.input(i).type, narrowing);
    std::tie(input.low, input.spread, input.exponent) =
        std::tie(range.low, range.spread, range.exponent);
  }
  attempt.rehearsal = rehearse(plan, program, [&](Runner& runner) {
    Random random(seed);
    for (std::size_t i = 0; i < plan.input_count(); ++i) {
      const fb::TestInputT& input = *attempt.test.inputs[i];
      if (suggestions[i].data.empty()) {
        fill_random(runner.input_bytes(i), plan.input(i).type,
                    {input.low, input.spread, input.exponent}, random);
      } else {
        std::ranges::copy(suggestions[i].data, runner.input_bytes(i).begin());
      }
    }
  });
  return attempt;
}

Attempt search(const Plan& plan, const Program& program, const std::vector<Suggestion>& suggestions,
               ConstantPool constants) {
  // A large model has many edges, so more seeds would cost much and seldom help.
  const std::uint32_t seeds = is_slow_to_run(plan) ? 1 : plan.work() < 20'000'000 ? 16 : 3;
  Attempt best = try_seed(plan, program, suggestions, 0, 1);
  int narrowing = 0;
  const auto consider = [&](int level, std::uint32_t seed) {
    Attempt attempt = try_seed(plan, program, suggestions, level, seed);
    if (attempt.flaws(plan) >= best.flaws(plan)) return;
    best = std::move(attempt);
    narrowing = level;
  };
  if (best.rehearsal.has_nonfinite_output) consider(1, 1);
  for (int level = 1; level <= kNarrowings && !best.rehearsal.failure; ++level) consider(level, 1);
  for (std::uint32_t seed = 2;
       seed <= seeds && (best.rehearsal.unchecked_steps != 0 || best.hides_state(plan)); ++seed)
    consider(narrowing, seed);
  for (std::size_t i = 0; i < suggestions.size(); ++i) {
    if (!suggestions[i].data.empty())
      best.test.inputs[i]->data = std::make_unique<fb::Operand>(constants.add(suggestions[i].data));
  }
  return best;
}

Attempt use_inputs(const Plan& plan, const Program& program, const std::vector<Tensor>& tensors,
                   ConstantPool constants) {
  require(tensors.size() == plan.input_count(), "the test data has {} inputs, and the plan {}",
          tensors.size(), plan.input_count());
  Attempt attempt;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const TensorType& type = program.inputs[i].type;
    require(tensors[i].type == type.element && tensors[i].shape == type.shape,
            "the test data for input '{}' is {} {}, but the input is {} {}", program.inputs[i].name,
            to_string(tensors[i].type), to_string(tensors[i].shape), to_string(type.element),
            to_string(type.shape));
    attempt.test.inputs.emplace_back(std::make_unique<fb::TestInputT>())->data =
        std::make_unique<fb::Operand>(constants.add(tensors[i].bytes));
  }
  attempt.rehearsal = rehearse(plan, program, [&](Runner& runner) {
    for (std::size_t i = 0; i < tensors.size(); ++i)
      std::ranges::copy(tensors[i].bytes, runner.input_bytes(i).begin());
  });
  if (!attempt.rehearsal.failure)
    fail("the test data fails at {}", describe(attempt.rehearsal.failure, &plan));
  return attempt;
}

std::vector<std::unique_ptr<fb::FingerprintT>> boxed(const std::vector<fb::FingerprintT>& prints) {
  std::vector<std::unique_ptr<fb::FingerprintT>> boxes;
  boxes.reserve(prints.size());
  for (const fb::FingerprintT& print : prints)
    boxes.push_back(std::make_unique<fb::FingerprintT>(print));
  return boxes;
}

}  // namespace

// A rehearsal spends longer on an element than on a product.
void check_self_test_work(const Program& program, std::uint64_t most) {
  Count work;
  for (const Step& step : program.steps) {
    const std::string_view family = step.kernel->family();
    const bool multiplies = family == "matmul" || family == "conv" || family == "depthwise";
    work = work + step.footprint.work * (multiplies ? 1 : 16);
  }
  require(work.value() <= most,
          "its self-test takes {} operations to make, and a model of this size may take {}; give "
          "--no-self-test",
          work.value(), most);
}

std::vector<std::string> add_self_test(fb::PlanT& plan, const Program& program,
                                       const std::vector<Suggestion>& suggestions,
                                       const std::vector<Tensor>& inputs,
                                       bool is_for_first_release) {
  const Bytes bytes = serialize_plan(plan);
  const Plan opened = open_own_plan(bytes);
  const ConstantPool constants(plan.constants, find_target(plan.target));
  Attempt best = inputs.empty() ? search(opened, program, suggestions, constants)
                                : use_inputs(opened, program, inputs, constants);
  const Rehearsal& rehearsal = best.rehearsal;
  if (!rehearsal.failure) {
    return {
        fmt::format("the plan has no self-test, because every input tried fails at {}; give a "
                    "valid one with --test-data",
                    describe(rehearsal.failure, &opened))};
  }
  fb::SelfTestT& test = best.test;
  test.steps = boxed(rehearsal.steps);
  test.outputs = boxed(rehearsal.outputs);
  test.second_run = boxed(rehearsal.second_run);
  test.second_run_differs = rehearsal.second_run_differs;
  test.stream_runs = static_cast<std::uint8_t>(rehearsal.stream_runs);
  test.stream_hash = rehearsal.stream_hash;
  std::vector<std::string> notes;
  for (const std::uint32_t step : add_probes(test, opened, program, rehearsal)) {
    notes.push_back(fmt::format(
        "the self-test cannot check step {} '{}', since it found no input on which that "
        "step gives a stable result; it will therefore never pass",
        step, program.steps[step].name));
  }
  if (is_for_first_release && rehearsal.unchecked_steps != 0) {
    notes.push_back(
        fmt::format("firmware of the first release leaves {} of {} steps unchecked in this "
                    "self-test, because float rounding could change their results",
                    rehearsal.unchecked_steps, program.steps.size()));
  }
  plan.self_test = std::make_unique<fb::SelfTestT>(std::move(test));
  return notes;
}

}  // namespace ingot
