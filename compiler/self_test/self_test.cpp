// Chooses the test input by rehearsing candidates, and stores the best one's fingerprints and
// probes in the plan.
#include "compiler/self_test/self_test.h"

#include <ingot/kernels.h>

#include "compiler/program/constant_pool.h"
#include "compiler/self_test/host_runner.h"
#include "compiler/self_test/probes.h"
#include "compiler/self_test/ranges.h"
#include "compiler/self_test/rehearsal.h"
#include "format/write.h"
#include "host/describe.h"
#include "host/error.h"
#include "host/lengths.h"
#include "kernels/catalog/catalog.h"

namespace ingot {
namespace {

struct Attempt {
  fb::SelfTestT test;
  Rehearsal rehearsal;

  bool hides_state(const Plan& plan) const {
    return plan.state_bytes() != 0 && !rehearsal.second_run_differs;
  }
  // Returns the attempt's defects, most serious first, as a tuple for comparing attempts. A lower
  // tuple is better, and all zeros means no defects.
  auto flaws(const Plan& plan) const {
    return std::tuple(
        !rehearsal.status, rehearsal.has_nonfinite_output, hides_state(plan),
        rehearsal.unchecked_steps - rehearsal.skipped_steps,
        std::ranges::count(rehearsal.second_run, fb::Check::Unchecked, &fb::FingerprintT::check));
  }
  bool is_perfect(const Plan& plan) const {
    const auto [fails, is_nonfinite, hides, steps, later] = flaws(plan);
    return !hides && steps == 0 && later == 0;
  }
};

// Rehearses the plan on `inputs`, with random values from `seed`. An input that has `data` uses
// that data in the first run. In later runs it gets random values, unless its range has only one
// value, in which case it uses `data` again.
Attempt try_inputs(const Plan& plan, const Program& program, const std::vector<Suggestion>& inputs,
                   std::uint32_t seed) {
  Attempt attempt;
  attempt.test.seed = seed;
  for (const Suggestion& input : inputs) {
    fb::TestInputT& stored = *attempt.test.inputs.emplace_back(std::make_unique<fb::TestInputT>());
    std::tie(stored.low, stored.spread, stored.exponent) =
        std::tie(input.range.low, input.range.spread, input.range.exponent);
  }
  attempt.rehearsal = rehearse(plan, program, [&](Runner& runner, std::uint32_t run) {
    Random random(seed + run);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!inputs[i].data.empty() &&
          (run == 0 || (inputs[i].range.low == 0 && inputs[i].range.spread == 0))) {
        std::ranges::copy(inputs[i].data, runner.input_bytes(i).begin());
      } else {
        fill_random(runner.input_bytes(i), program.inputs[i].type.element, inputs[i].range, random);
      }
    }
  });
  return attempt;
}

Attempt try_seed(const Plan& plan, const Program& program, std::vector<Suggestion> inputs,
                 int narrowing, std::uint32_t seed) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (program.inputs[i].range) continue;
    ValueRange& range = inputs[i].range;
    range = inputs[i].data.empty() ? narrowed(range, plan.input(i).type, narrowing) : ValueRange();
  }
  return try_inputs(plan, program, inputs, seed);
}

Attempt search(const Plan& plan, const Program& program, const std::vector<Suggestion>& suggestions,
               ConstantPool constants) {
  // A large model gets fewer seeds. Each rehearsal is costly, and the model has so many thresholds
  // that another seed seldom avoids them all.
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
  for (int level = 1; level <= kNarrowings && !best.rehearsal.status; ++level) consider(level, 1);
  for (std::uint32_t seed = 2; seed <= seeds && best.rehearsal.status && !best.is_perfect(plan);
       ++seed)
    consider(narrowing, seed);
  for (std::size_t i = 0; i < suggestions.size(); ++i) {
    if (!suggestions[i].data.empty())
      best.test.inputs[i]->data = std::make_unique<fb::Operand>(constants.add(suggestions[i].data));
  }
  return best;
}

// Pads the bounded ones among `tensors` to their ports' sizes, and appends their lengths.
std::vector<Tensor> at_full_size(const Plan& plan, std::vector<Tensor> tensors) {
  for (const std::uint32_t length : lengths_of(plan, tensors))
    tensors.push_back(Tensor::of<std::int32_t>({}, {static_cast<std::int32_t>(length)}));
  for (std::size_t i = 0; i < plan.input_count(); ++i) {
    const TensorInfo port = plan.input(i);
    if (port.lengths.empty()) continue;
    tensors[i].shape.assign(port.shape.begin(), port.shape.end());
    tensors[i].bytes.resize(port.bytes);
  }
  return tensors;
}

// Rehearses the plan on the user's test data, `tensors`. The runs after the first get random inputs
// if the model accepts them, because repeating the same input may leave the state unchanged.
Attempt use_inputs(const Plan& plan, const Program& program, std::vector<Tensor> tensors,
                   std::vector<Suggestion> inputs, ConstantPool constants) {
  require(tensors.size() == plan.input_count(), "the test data has {} inputs, and the plan {}",
          tensors.size(), plan.input_count());
  if (plan.length_count() != 0) tensors = at_full_size(plan, std::move(tensors));
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const TensorType& type = program.inputs[i].type;
    require(tensors[i].type == type.element && tensors[i].shape == type.shape,
            "the test data for input '{}' is {} {}, but the input is {} {}", program.inputs[i].name,
            to_string(tensors[i].type), to_string(tensors[i].shape), to_string(type.element),
            to_string(type.shape));
    if (i < plan.input_count() && (plan.state_bytes() == 0 || !inputs[i].data.empty()))
      inputs[i].range = {};
    inputs[i].data = tensors[i].bytes;
  }
  Attempt attempt = try_inputs(plan, program, inputs, 0);
  if (attempt.hides_state(plan)) {
    for (Suggestion& input : inputs) input.range = {};
    attempt = try_inputs(plan, program, inputs, 0);
  }
  if (!attempt.rehearsal.status)
    fail("the test data fails at {}", describe(attempt.rehearsal.status, &plan));
  for (std::size_t i = 0; i < tensors.size(); ++i)
    attempt.test.inputs[i]->data = std::make_unique<fb::Operand>(constants.add(tensors[i].bytes));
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

// A step's work is counted either in multiply-accumulates or in elements. A rehearsal spends longer
// on an element than on a multiply-accumulate, so each element counts as 16 operations.
void check_self_test_work(const Program& program, std::uint64_t most) {
  Count work;
  const std::vector<Count> turns = count_turns(program);
  for (std::size_t i = 0; const Step& step : program.steps) {
    for (const Step& turn : step.folded ? std::span(step.folded->turns) : std::span(&step, 1)) {
      const bool multiplies = entry_of(*turn.kernel).group.work_is_products;
      work = work + turn.footprint.work * (multiplies ? 1 : 16) * turns[i];
    }
    ++i;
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
  std::vector<const Kernel*> used(program.steps.size());
  std::ranges::transform(program.steps, used.begin(), &Step::kernel);
  if (const std::string lack = describe_stand_ins(used); !lack.empty())
    return {fmt::format("the plan has no self-test, because {}; {}", lack, kHostBuildAdvice)};
  const Bytes bytes = serialize_plan(plan);
  const Plan opened = open_own_plan(bytes, all_kernels_and(std::move(used)));
  const ConstantPool constants(plan.constants, find_target(plan.target));
  Attempt best = inputs.empty() ? search(opened, program, suggestions, constants)
                                : use_inputs(opened, program, inputs, suggestions, constants);
  const Rehearsal& rehearsal = best.rehearsal;
  if (!rehearsal.status) {
    return {
        fmt::format("the plan has no self-test, because every input tried fails at {}; give a "
                    "valid one with --test-data",
                    describe(rehearsal.status, &opened))};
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
        "step gives a stable result; it will not pass, so flash it with --allow-unchecked",
        step, program.steps[step].name));
  }
  if (best.hides_state(opened)) {
    notes.emplace_back(
        "the self-test cannot show lost state, because the state has no effect on any input that "
        "was tried; give one on which it has with --test-data");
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
