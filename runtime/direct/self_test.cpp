// Runs the self-test of a direct export.
#include "runtime/direct/self_test.h"

#include <ingot/crc32.h>

#include "base/copy_bytes.h"
#include "runtime/checks.h"
#include "runtime/test_input.h"

namespace ingot::direct {
namespace {

const fb::SelfTest& test_of(const Subject& s) {
  return *flatbuffers::GetRoot<fb::SelfTest>(s.test);
}

void restart(const Subject& s) {
  for (const Memory memory : s.working_memory) std::ranges::fill(memory, kJunk);
  s.reset();
  write_test_inputs(s, 0);
}

std::uint32_t digest_outputs(const Subject& s) {
  std::uint32_t hash = 0;
  for (const View output : s.outputs) hash = crc32(output, hash);
  return hash;
}

Status check_probes(const Subject& s) {
  const fb::SelfTest& test = test_of(s);
  std::span<const std::uint32_t> sums = span_of(test.sums());
  const Memory* filled = s.filled.data();
  restart(s);
  for (const fb::Probe& probe : span_of(test.probes())) {
    const TestedStep& step = s.steps[probe.step()];
    const auto fills = span_of(test.fills()).subspan(probe.first_fill(), probe.fill_count());
    Random random(probe.seed());
    ProbeCheck check(probe, at(test.steps(), probe.step()), sums);
    for (std::uint32_t turn = 0; turn < probe.turns(); ++turn) {
      for (std::size_t i = 0; i < fills.size(); ++i) {
        const bool is_weights = fills[i].pattern() == fb::Pattern::Constants;
        fill_tensor(filled[i], fills[i],
                    is_weights ? s.constants : std::as_bytes(span_of(test.values())), random);
      }
      if (Run run(Unwatched{}); !run.step(probe.step(), step.kernel, *step.call))
        return run.status();
      check.add_turn(step.result);
    }
    if (const Status status = check.verdict(); !status) return status;
    filled += fills.size();
  }
  return {};
}

// Checks every step of a watched run, and then the outputs of the run that firmware uses. An output
// that is too sensitive to rounding to have a fingerprint must be the same in both.
Status check_first_run(const Subject& s) {
  std::uint32_t next = 0;
  restart(s);
  if (const Status status = s.run_watched({s, next}); !status) return status;
  const std::uint32_t watched = digest_outputs(s);
  restart(s);
  if (const Status status = s.run(); !status) return status;
  for (std::uint32_t i = 0; i < s.outputs.size(); ++i) {
    const fb::Fingerprint& expected = at(test_of(s).outputs(), i);
    if (expected.check() == fb::Check::Unchecked ? digest_outputs(s) != watched
                                                 : !matches(expected, s.outputs[i]))
      return {.code = Code::kOutputDiverged, .value = i};
  }
  return {};
}

// Checks that the state is carried from run to run, and that the shortest inputs work.
Status check_later_runs(const Subject& s) {
  const fb::SelfTest& test = test_of(s);
  Status status;
  const auto run_again = [&](std::uint32_t number) {
    write_test_inputs(s, number);
    if (status) status = s.run();
    return crc32(s.state, digest_outputs(s));
  };
  const std::uint32_t second = run_again(1);
  bool is_right = true;
  for (std::size_t i = 0; i < s.second_run.size(); ++i)
    is_right = is_right && matches(at(test.second_run(), i), s.second_run[i]);
  std::uint32_t hash = 0;
  for (std::uint32_t run = 0; run < test.stream_runs(); ++run)
    hash = chain_hash(hash, run_again(2 + run));
  if (test.second_run_differs()) {
    s.reset();
    is_right = is_right && run_again(1) != second;
  }
  if (!status || (is_right && hash == test.stream_hash())) return status;
  return {.code = s.state.empty() ? Code::kOutputDiverged : Code::kStateDiverged};
}

}  // namespace

// Only a step that has no fingerprint may have been skipped.
Status StepWatch::operator()(std::uint32_t index) const {
  bool is_right = true;
  for (; next_ <= index; ++next_) {
    const fb::Fingerprint& expected = at(test_of(subject_).steps(), next_);
    is_right = is_right && (next_ == index ? matches(expected, subject_.steps[index].result)
                                           : expected.check() == fb::Check::Unchecked);
  }
  return {.code = is_right ? Code::kOk : Code::kStepDiverged};
}

void write_test_inputs(const Subject& subject, std::uint32_t run) {
  const fb::SelfTest& test = test_of(subject);
  Random random(test.seed() + run);
  for (std::size_t i = 0; i < subject.inputs.size(); ++i) {
    const fb::TestInput& input = at(test.inputs(), i);
    const auto [bytes, type] = subject.inputs[i];
    if (takes_literal(input, run)) {
      const auto values = std::as_bytes(span_of(test.values()));
      copy_bytes(values.subspan(input.data()->offset(), bytes.size()), bytes.data());
    } else {
      fill_random(bytes, type, {input.low(), input.spread(), input.exponent()}, random);
    }
  }
}

Status self_test(const Subject& subject) {
  if (crc32(subject.constants) != subject.constants_checksum) return {.code = Code::kPlanDamaged};
  Status status = check_probes(subject);
  if (status) status = check_first_run(subject);
  if (status && test_of(subject).second_run() != nullptr) status = check_later_runs(subject);
  subject.reset();
  return status;
}

}  // namespace ingot::direct
