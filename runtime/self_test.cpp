#include <ingot/self_test.h>

#include <ingot/crc32.h>

#include <algorithm>

#include "runtime/copy_bytes.h"
#include "runtime/fingerprint.h"
#include "runtime/header.h"
#include "runtime/schema.h"
#include "runtime/test_input.h"

namespace ingot {
namespace {

class Silence final : public TextSink {
  void write(std::string_view /*text*/) override {}
};

bool matches(const fb::Fingerprint& expected, std::span<const std::byte> bytes) {
  const Runs runs{expected.run_bytes(), expected.stride_bytes()};
  if (expected.check() == fb::Check::Unchecked) return true;
  if (expected.check() == fb::Check::Bytes) return digest_bytes(bytes, runs) == expected.hash();
  const FloatDigest digest = digest_floats(bytes, runs, expected.exponent());
  const std::uint64_t distance = std::min(digest.sum - expected.sum(), expected.sum() - digest.sum);
  return digest.hash == expected.hash() && distance <= expected.tolerance();
}

// Writes the TAP stream. What follows a failure would be wrong because of it, and is skipped.
class Report {
 public:
  Report(TextSink& tap, const Plan& plan) : tap_(tap), plan_(plan) {}

  Status first_failure() const { return first_failure_; }

  // Runs `test` unless one has failed; `title` writes its description.
  template <typename Test, typename Title>
  void add(bool is_checked, Test test, Title title) {
    const bool is_reached = static_cast<bool>(first_failure_);
    const Status status = is_reached ? test() : Status{};
    tap_ << (status ? "ok " : "not ok ") << ++count_ << " - ";
    title(tap_);
    if (!status) {
      first_failure_ = status;
      describe(tap_ << "\n# ", status, &plan_);
    } else if (!is_reached) {
      tap_ << " # SKIP follows a failure";
    } else if (!is_checked) {
      tap_ << " # SKIP unchecked: rounding upstream could change it";
    }
    tap_ << "\n";
  }

 private:
  TextSink& tap_;
  const Plan& plan_;
  std::uint32_t count_ = 0;
  Status first_failure_;
};

Status restart(Runner& runner) {
  runner.reset();
  return write_test_inputs(runner);
}

Status test_checksum(const Plan& plan) {
  const bool intact = plan_checksum(plan.bytes()) == read_header(plan.bytes().data()).checksum;
  return {.code = intact ? Code::kOk : Code::kPlanDamaged};
}

Status test_step(Runner& runner, std::uint32_t index, const fb::Fingerprint& expected) {
  if (const Status status = index == 0 ? restart(runner) : Status{}; !status) return status;
  if (const Status status = runner.run_steps({index, index + 1}); !status) return status;
  const fb::Step& step = at(runner.plan().root().steps(), index);
  if (matches(expected, runner.read(*step.output()))) return {};
  return {.code = Code::kStepDiverged, .step = index};
}

Status test_output(Runner& runner, std::uint32_t index, const fb::Fingerprint& expected) {
  if (index == 0) {
    if (const Status status = restart(runner); !status) return status;
    if (const Status status = runner.run(); !status) return status;
  }
  if (matches(expected, runner.output_bytes(index))) return {};
  return {.code = Code::kOutputDiverged, .value = index};
}

// Steps that are right one at a time may race when they are submitted together.
constexpr std::uint32_t kRepeats = 8;

Status test_whole_run(Runner& runner, const fb::SelfTest& test) {
  for (std::uint32_t i = 0; i < test.outputs()->size(); ++i) {
    if (const Status status = test_output(runner, i, at(test.outputs(), i)); !status) return status;
  }
  return {};
}

// The first step that is wrong at the end of a run up to it; the last if no other is.
std::uint32_t find_racing_step(Runner& runner, const fb::SelfTest& test) {
  std::uint32_t step = 0;
  while (step + 1 < test.steps()->size() && restart(runner) && runner.run_steps({0, step + 1}) &&
         matches(at(test.steps(), step),
                 runner.read(*at(runner.plan().root().steps(), step).output())))
    ++step;
  return step;
}

// Names the step behind an accelerator's wrong output.
Status blame(Runner& runner, const fb::SelfTest& test, Status status) {
  if (status.code == Code::kOutputDiverged && runner.accelerator() != nullptr &&
      test.steps()->size() != 0)
    status.step = find_racing_step(runner, test);
  return status;
}

// A run from the state that the last one left, and a digest of its outputs.
Result<std::uint32_t> run_again(Runner& runner, bool moves_state) {
  Status status = moves_state ? runner.sync_state() : Status{};
  if (status) status = write_test_inputs(runner);
  if (status) status = runner.run();
  if (!status) return status;
  std::uint32_t digest = 0;
  for (std::size_t i = 0; i < runner.plan().output_count(); ++i)
    digest = crc32(runner.output_bytes(i), digest);
  return digest;
}

// No fingerprint tells of a second run. But it must end the same way whether the state has stayed
// with the accelerator or has been through the runner.
Status test_repeats(Runner& runner, const fb::SelfTest& test) {
  std::optional<std::uint32_t> expected;
  for (std::uint32_t i = 0; i < kRepeats; ++i) {
    if (const Status status = test_whole_run(runner, test); !status)
      return blame(runner, test, status);
    if (runner.plan().state_bytes() == 0) continue;
    const Result<std::uint32_t> second = run_again(runner, /*moves_state=*/i == 0);
    const std::uint32_t digest = second ? *second : static_cast<std::uint32_t>(second.error().code);
    if (expected.value_or(digest) != digest) return {.code = Code::kOutputDiverged};
    expected = digest;
  }
  return {};
}

}  // namespace

Status write_test_inputs(Runner& runner) {
  const Plan& plan = runner.plan();
  const fb::SelfTest* test = plan.root().self_test();
  if (test == nullptr) return {.code = Code::kNoSelfTest};
  Random random(test->seed());
  for (std::size_t i = 0; i < plan.input_count(); ++i) {
    if (const Status status = runner.check_writable(i); !status) return status;
    const fb::TestInput& input = at(test->inputs(), i);
    if (input.data() != nullptr) {
      copy_bytes(runner.read(*input.data()), runner.input_bytes(i).data());
    } else {
      fill_random(runner.input_bytes(i), plan.input(i).type,
                  {input.low(), input.spread(), input.exponent()}, random);
    }
  }
  return {};
}

Status self_test(Runner& runner, TextSink* tap, std::span<ExtraTest* const> extra_tests) {
  Silence silence;
  TextSink& sink = tap != nullptr ? *tap : silence;
  const Plan& plan = runner.plan();
  sink << "TAP version 13\n";
  const fb::SelfTest* test = plan.root().self_test();
  if (test == nullptr) {
    sink << "Bail out! " << to_string(Code::kNoSelfTest) << "\n";
    return {.code = Code::kNoSelfTest};
  }
  const Accelerator* accelerator = runner.accelerator();
  const std::size_t own_tests = accelerator != nullptr ? 2 : 1;
  sink << "1.." << own_tests + plan.step_count() + plan.output_count() + extra_tests.size() << "\n";

  Report report(sink, plan);
  report.add(
      true, [&] { return test_checksum(plan); }, [](TextSink& out) { out << "plan checksum"; });
  if (report.first_failure().code == Code::kPlanDamaged) {
    sink << "Bail out! A damaged plan is not safe to read.\n";
    return report.first_failure();
  }
  for (std::uint32_t i = 0; i < plan.step_count(); ++i) {
    const fb::Fingerprint& expected = at(test->steps(), i);
    const StepInfo step = plan.step(i);
    report.add(
        expected.check() != fb::Check::Unchecked, [&] { return test_step(runner, i, expected); },
        [&](TextSink& out) {
          out << "step " << i << " " << Quoted{step.name} << " (" << step.kernel->name << ")";
        });
  }
  for (std::uint32_t i = 0; i < plan.output_count(); ++i) {
    const fb::Fingerprint& expected = at(test->outputs(), i);
    report.add(
        expected.check() != fb::Check::Unchecked,
        [&] { return blame(runner, *test, test_output(runner, i, expected)); },
        [&](TextSink& out) { out << "output " << i << " " << Quoted{plan.output(i).name}; });
  }
  if (accelerator != nullptr) {
    report.add(
        true, [&] { return test_repeats(runner, *test); },
        [&](TextSink& out) { accelerator->describe(out << kRepeats << " more runs on "); });
  }
  for (ExtraTest* extra : extra_tests)
    report.add(true, [&] { return extra->run(); }, [&](TextSink& out) { extra->write_title(out); });
  runner.reset();
  return report.first_failure();
}

}  // namespace ingot
