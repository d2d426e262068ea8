// Runs the self-test's probes on the device.
#include "runtime/probe.h"

#include <ingot/crc32.h>

#include "kernels/control/cursor.h"

namespace ingot {
namespace {

// The status for a malformed probe. Probes are validated in this file and not in `Plan::open`, so
// that firmware which never runs a self-test does not link the validation code.
constexpr Status kMalformedProbe{.code = Code::kPlanMalformed, .step = 0};

Status run_probe(Runner& runner, const fb::SelfTest& test, const fb::Probe& probe,
                 std::span<const std::uint32_t>& sums) {
  const auto* steps = runner.plan().root().steps();
  const auto fills = span_of(test.fills());
  if (probe.step() >= steps->size() || probe.turns() > kMostProbeTurns ||
      probe.fill_count() > std::min(fills.size(), kMaxInputs + 1) ||
      probe.first_fill() > fills.size() - probe.fill_count())
    return kMalformedProbe;
  const fb::Step& step = at(steps, probe.step());

  Random random(probe.seed());
  ProbeCheck check(probe, at(test.steps(), probe.step()), sums);
  for (std::uint32_t turn = 0; turn < probe.turns(); ++turn) {
    rewind_bands(runner);
    for (const fb::Fill& fill : fills.subspan(probe.first_fill(), probe.fill_count())) {
      if (!make_fill(runner, step, fill, std::as_bytes(span_of(test.values())), random))
        return kMalformedProbe;
    }
    std::uint32_t next = probe.step();
    if (const Status status = run_step(runner, next); !status) return status;
    check.add_turn(runner.step_bytes(probe.step()));
  }
  return check.verdict();
}

}  // namespace

bool make_fill(Runner& runner, const fb::Step& step, const fb::Fill& fill,
               std::span<const std::byte> values, Random& random) {
  const fb::Operand& operand =
      fill.operand() < step.inputs()->size() ? at(step.inputs(), fill.operand()) : *step.output();
  if (fill.pattern() == fb::Pattern::Constants)
    values = std::as_bytes(span_of(runner.plan().root().constants()));
  return operand.region() > fb::Region::Constants &&
         fill_tensor(runner.write(operand), fill, values, random);
}

std::uint32_t digest_outputs(const Runner& runner) {
  std::uint32_t hash = 0;
  for (std::size_t i = 0; i < runner.plan().root().outputs()->size(); ++i)
    hash = crc32(runner.output_bytes(i), hash);
  return hash;
}

std::uint32_t digest_outputs_and_state(const Runner& runner) {
  const fb::Operand state(0, runner.plan().root().state_bytes(), fb::Region::State);
  return crc32(runner.read(state), digest_outputs(runner));
}

void rewind_bands(Runner& runner) {
  const std::span<std::byte> cursor = runner.write(cursor_operand());
  std::fill_n(cursor.data(), cursor.size(), std::byte{0});
}

// The `sync_state` call is needed for a plan with a single step: running that step is a whole run,
// after which an accelerator may keep the state in its own memory.
Status run_step(Runner& runner, std::uint32_t& next) {
  const std::uint32_t index = next++;
  Status status = runner.run_steps({index, next});
  if (status && status.step != Status::kNoStep) next = status.step;
  if (status) status = runner.sync_state();
  status.step = status ? Status::kNoStep : index;
  return status;
}

Status run_probes(Runner& runner, const fb::SelfTest& test) {
  std::span<const std::uint32_t> sums = span_of(test.sums());
  std::uint32_t passes = 0;
  std::uint32_t last_step = UINT32_MAX;
  for (const fb::Probe& probe : span_of(test.probes())) {
    if (probe.step() <= last_step && ++passes > kMostProbePasses) return kMalformedProbe;
    last_step = probe.step();
    if (const Status status = run_probe(runner, test, probe, sums); !status) return status;
  }
  return {};
}

}  // namespace ingot
