// Runs a plan's self-test and writes its TAP report. docs/self-test.md describes the checks.
#include <ingot/self_test.h>

#include <algorithm>

#include "base/copy_bytes.h"
#include "format/header.h"
#include "format/pools.h"
#include "format/schema.h"
#include "runtime/bounds.h"
#include "runtime/fingerprint.h"
#include "runtime/probe.h"
#include "runtime/test_input.h"

namespace ingot {
namespace {

class Silence final : public TextSink {
  void write(std::string_view /*text*/) override {}
};

bool has_sound_fingerprints(const fb::SelfTest& test) {
  for (const auto* prints : {test.steps(), test.outputs(), test.second_run()}) {
    for (std::size_t i = 0; i < flatbuffers::VectorLength(prints); ++i) {
      const fb::Fingerprint& print = at(prints, i);
      if (print.check() > fb::Check::MAX || print.run_bytes() > print.stride_bytes() ||
          print.stride_bytes() > kMaxRegionBytes)
        return false;
    }
  }
  return true;
}

// Writes the self-test's input data for run number `run`, where the first run is number 0.
Status write_inputs(Runner& runner, const fb::SelfTest& test, std::uint32_t run) {
  Random random(test.seed() + run);
  for (std::size_t i = 0; i < test.inputs()->size(); ++i) {
    if (const Status status = runner.check_writable(i); !status) return status;
    const fb::TestInput& input = at(test.inputs(), i);
    const fb::Port& port = at(runner.plan().root().inputs(), i);
    const std::span<std::byte> bytes = runner.write(*port.data());
    if (takes_literal(input, run)) {
      if (!Bounds(runner.plan().root()).constant(*input.data(), 1) ||
          input.data()->bytes() != bytes.size())
        return {.code = Code::kPlanMalformed};
      copy_bytes(runner.read(*input.data()), bytes.data());
    } else {
      fill_random(bytes, static_cast<Type>(port.type()),
                  {input.low(), input.spread(), input.exponent()}, random);
    }
  }
  return {};
}

// The individual checks of the self-test. The public methods must be called in the order of their
// declarations, because later checks use the results of earlier ones.
class Tests {
 public:
  Tests(Runner& runner, const fb::SelfTest& test)
      : runner_(runner), root_(runner.plan().root()), test_(test) {}

  Status checksum() const {
    const std::span<const std::byte> plan = runner_.plan().bytes();
    const bool intact = plan_checksum(plan) == read_header(plan.data()).checksum;
    return {.code = intact ? Code::kOk : Code::kPlanDamaged};
  }

  // Runs step `index` of the step-by-step run, and checks its result. Probes would overwrite the
  // tensors of that run, so they all run before step 0. A probe's failure is held back until
  // `index` reaches the step that it tested. A step in a loop is checked in its first turn.
  Status step(std::uint32_t index) {
    if (index == 0) {
      if (restart()) probes_ = run_probes(runner_, test_);
      if (const Status status = restart(); !status) return status;
    }
    if (probes_.step == index) return probes_;
    if (const Status status = run_until(index); !status) return status;
    const bool is_reached = next_ == index;
    if (const Status status = is_reached ? run_step(runner_, next_) : Status(); !status)
      return status;
    if (is_reached ? !step_matches(index)
                   : at(test_.steps(), index).check() != fb::Check::Unchecked)
      return {.code = Code::kStepDiverged, .step = index};
    if (index + 1 != root_.steps()->size()) return {};
    const Status status = run_until(index + 1);
    stepwise_outputs_ = digest_outputs(runner_);
    return status;
  }

  // Checks output `index` of an ordinary run. If an accelerator computed a wrong output, this also
  // finds the step that is responsible.
  Status output(std::uint32_t index) {
    Status status = check_output(index);
    if (status.code == Code::kOutputDiverged && runner_.accelerator() != nullptr &&
        root_.steps()->size() != 0)
      status.step = find_racing_step();
    return status;
  }

  // Checks that the model's state is carried correctly into the second and later runs. Besides
  // comparing fingerprints, it checks that the second run differs from a run on the same inputs
  // straight after a reset, since a lost state would make the two identical. That comparison works
  // even where sensitivity to rounding leaves the fingerprints unchecked. Bounded inputs are at
  // their shortest in these runs.
  Status later_runs() {
    const Result<std::uint32_t> second = run_again(1);
    if (!second) return second.error();
    bool is_right = true;
    std::uint32_t next = 0;
    const auto check = [&](const fb::Operand& operand) {
      is_right = is_right && next < test_.second_run()->size() &&
                 matches(at(test_.second_run(), next), runner_.read(operand));
      ++next;
    };
    for (const fb::Port* port : *root_.outputs()) check(*port->data());
    for (const fb::Step* step : *root_.steps()) {
      if (step->output()->region() == fb::Region::State) check(*step->output());
    }
    std::uint32_t hash = 0;
    for (std::uint32_t run = 0; run < test_.stream_runs(); ++run) {
      const Result<std::uint32_t> later = run_again(2 + run);
      if (!later) return later.error();
      hash = chain_hash(hash, *later);
    }
    if (test_.second_run_differs()) {
      runner_.reset();
      const Result<std::uint32_t> alone = run_again(1);
      is_right = is_right && alone && *alone != *second;
    }
    if (is_right && hash == test_.stream_hash()) return {};
    return {.code = root_.state_bytes() != 0 ? Code::kStateDiverged : Code::kOutputDiverged};
  }

  // Repeats the ordinary run on the accelerator, because steps that are correct one at a time may
  // race when they are submitted together. For a plan with state, it also checks that a second run
  // gives the same result whether or not the state was copied back to the runner in between.
  Status repeats() {
    std::uint32_t expected = 0;
    for (std::uint32_t i = 0; i < kRepeats; ++i) {
      for (std::uint32_t index = 0; index < root_.outputs()->size(); ++index) {
        if (const Status status = output(index); !status) return status;
      }
      if (root_.state_bytes() == 0) continue;
      if (const Status status = i == 0 ? runner_.sync_state() : Status{}; !status) return status;
      const Result<std::uint32_t> second = run_again(1);
      const auto digest = second ? *second : static_cast<std::uint32_t>(second.error().code);
      if (i != 0 && digest != expected) return {.code = Code::kStateDiverged};
      expected = digest;
    }
    return {};
  }

  static constexpr std::uint32_t kRepeats = 8;

 private:
  // Prepares a fresh run: fills the arena and the outputs with junk, resets the state, and writes
  // the test inputs.
  Status restart() {
    const auto spoil = [&](const fb::Operand& operand) {
      if (operand.region() == fb::Region::Constants) return;
      const std::span<std::byte> bytes = runner_.write(operand);
      std::fill_n(bytes.data(), bytes.size(), kJunk);
    };
    for_each_pool(root_, spoil);
    for (const fb::Port* port : *root_.outputs()) spoil(*port->data());
    runner_.reset();
    return write_inputs(runner_, test_, 0);
  }

  // Runs on until step `index` is next, or can no longer come. That finishes the loops before it.
  Status run_until(std::uint32_t index) {
    const std::uint32_t reach =
        index + (index < root_.steps()->size() ? at(root_.steps(), index).to_end() : 0U);
    Status status;
    while (status && next_ != index && next_ <= reach) status = run_step(runner_, next_);
    return status;
  }

  bool step_matches(std::uint32_t index) const {
    return matches(at(test_.steps(), index), runner_.step_bytes(index));
  }

  // Compares output `index` of an ordinary run with its fingerprint. An output that is too
  // sensitive to rounding has no fingerprint. Every step has already been checked, so such an
  // output passes if the ordinary run gives exactly the same outputs as the step-by-step run.
  Status check_output(std::uint32_t index) {
    if (index == 0) {
      if (const Status status = restart(); !status) return status;
      if (const Status status = runner_.run(); !status) return status;
      is_as_stepwise_ = digest_outputs(runner_) == stepwise_outputs_;
    }
    const fb::Fingerprint& expected = at(test_.outputs(), index);
    if (expected.check() == fb::Check::Unchecked ? is_as_stepwise_
                                                 : matches(expected, runner_.output_bytes(index)))
      return {};
    return {.code = Code::kOutputDiverged, .value = index};
  }

  // Runs ever longer prefixes of the plan, and returns the last step of the first prefix whose
  // result is wrong. Returns the plan's last step if all the shorter prefixes are correct.
  std::uint32_t find_racing_step() {
    std::uint32_t step = 0;
    while (step + 1 < root_.steps()->size() && restart() && runner_.run_steps({0, step + 1}) &&
           step_matches(step))
      ++step;
    return step;
  }

  // Runs the plan on the test inputs of run `number`, keeping the state from the previous run.
  // Returns a digest of the resulting outputs and state.
  Result<std::uint32_t> run_again(std::uint32_t number) {
    Status status = write_inputs(runner_, test_, number);
    if (status) status = runner_.run();
    if (status) status = runner_.sync_state();
    if (!status) return status;
    return digest_outputs_and_state(runner_);
  }

  Runner& runner_;
  const fb::Plan& root_;
  const fb::SelfTest& test_;
  Status probes_;
  std::uint32_t next_ = 0;  // The step that the step-by-step run takes next.
  std::uint32_t stepwise_outputs_ = 0;
  bool is_as_stepwise_ = false;
};

// Writes the self-test's report in TAP. After the first failure, the remaining tests are reported
// as skipped, because they would fail only as a consequence.
class Report {
 public:
  Report(TextSink& tap, const Plan& plan) : tap_(tap), plan_(plan) {}

  Status first_failure() const { return first_failure_; }

  // Calls `test`, unless an earlier test has failed, and writes its line of the report. `title` is
  // a callback that writes the test's description.
  template <typename Test, typename Title>
  void add(Test test, Title title) {
    const bool is_reached = static_cast<bool>(first_failure_);
    if (is_reached) first_failure_ = test();
    begin_line(is_reached);
    title();
    end_line(is_reached);
  }

 private:
  void begin_line(bool is_reached) {
    tap_ << (is_reached && !first_failure_ ? "not ok " : "ok ") << ++count_ << " - ";
  }

  void end_line(bool is_reached) {
    if (!is_reached) {
      tap_ << " # SKIP follows a failure";
    } else if (!first_failure_) {
      describe(tap_ << "\n# ", first_failure_, &plan_);
    }
    tap_ << "\n";
  }

  TextSink& tap_;
  const Plan& plan_;
  std::uint32_t count_ = 0;
  Status first_failure_;
};

// Tests the runner's entry point. `of_others` is the result for the plan's other entry points, or
// null if the report should have no line for them.
Status test_entry_point(Runner& runner, TextSink* tap, std::span<ExtraTest* const> extra_tests,
                        const Status* of_others) {
  Silence silence;
  TextSink& sink = tap != nullptr ? *tap : silence;
  const Plan& plan = runner.plan();
  const auto bail_out = [&](Code code) {
    sink << "Bail out! " << to_string(code) << "\n";
    return Status{.code = code};
  };
  sink << "TAP version 13\n";
  const fb::SelfTest* test = plan.root().self_test();
  if (test == nullptr) return bail_out(Code::kNoSelfTest);
  const Accelerator* accelerator = runner.accelerator();
  const bool has_second_run = test->second_run() != nullptr;
  const std::uint32_t step_count = test->steps()->size();
  const std::uint32_t output_count = test->outputs()->size();
  sink << "1.."
       << 1 + step_count + output_count + (has_second_run ? 1 : 0) +
              (of_others != nullptr ? 1 : 0) + (accelerator != nullptr ? 1 : 0) + extra_tests.size()
       << "\n";

  Tests tests(runner, *test);
  Report report(sink, plan);
  report.add([&] { return tests.checksum(); }, [&] { sink << "plan checksum"; });
  // Stop if the checksum is wrong, because the remaining tests cannot safely read a damaged plan.
  if (!report.first_failure()) return bail_out(Code::kPlanDamaged);

  if (!has_sound_fingerprints(*test)) return bail_out(Code::kPlanMalformed);

  std::uint32_t checked_steps = 0;
  Coverage coverage(*test);
  for (std::uint32_t i = 0; i < step_count; ++i) {
    const bool is_checked = coverage.has_step(i);
    checked_steps += is_checked && report.first_failure() ? 1U : 0U;
    report.add([&] { return tests.step(i); },
               [&] {
                 const StepInfo step = plan.step(i);
                 sink << "step " << i << " " << Quoted{step.name} << " (" << step.kernel->name
                      << (!is_checked && report.first_failure() ? ") # SKIP unchecked" : ")");
               });
  }
  for (std::uint32_t i = 0; i < output_count; ++i) {
    report.add([&] { return tests.output(i); },
               [&] {
                 sink << "output " << i << " "
                      << Quoted{view_of(at(plan.root().outputs(), i).name())};
               });
  }
  if (has_second_run) {
    report.add(
        [&] { return tests.later_runs(); },
        [&] {
          sink << (plan.state_bytes() != 0 ? "the state, over later runs" : "the shortest inputs");
        });
  }
  if (of_others != nullptr)
    report.add([&] { return *of_others; }, [&] { sink << "the other entry points"; });
  if (accelerator != nullptr) {
    report.add([&] { return tests.repeats(); },
               [&] { accelerator->describe(sink << Tests::kRepeats << " more runs on "); });
  }
  for (ExtraTest* extra : extra_tests)
    report.add([&] { return extra->run(); }, [&] { extra->write_title(sink); });
  runner.reset();

  Status verdict = report.first_failure();
  if (verdict && checked_steps != step_count) verdict = bail_out(Code::kSelfTestIncomplete);
  sink << "# checked " << checked_steps << " of " << step_count << " steps\n";
  return verdict;
}

// Tests on the CPU each entry point but the runner's own. A failure names no step, because the
// caller would look for it in the wrong entry point.
[[gnu::noinline]] Status test_other_entry_points(Runner& runner) {
  const Plan& own = runner.plan();
  if (plan_checksum(own.bytes()) != read_header(own.bytes().data()).checksum) return {};
  runner.reset();
  for (std::size_t i = 0; i < own.entry_point_count(); ++i) {
    const Result<Plan> entry = own.entry_point(i);
    if (entry && &entry->root() == &own.root()) continue;
    Runner other = runner;
    Status status = entry ? other.select(*entry) : entry.error();
    if (status) status = test_entry_point(other, nullptr, {}, nullptr);
    if (!status) return {.code = status.code, .value = status.value};
  }
  return {};
}

}  // namespace

Status write_test_inputs(Runner& runner) {
  const fb::SelfTest* test = runner.plan().root().self_test();
  return test != nullptr ? write_inputs(runner, *test, 0) : Status{.code = Code::kNoSelfTest};
}

Status self_test(Runner& runner, TextSink* tap, std::span<ExtraTest* const> extra_tests) {
  const bool has_others = runner.plan().entry_point_count() > 1;
  const Status of_others = has_others ? test_other_entry_points(runner) : Status();
  return test_entry_point(runner, tap, extra_tests, has_others ? &of_others : nullptr);
}

}  // namespace ingot
