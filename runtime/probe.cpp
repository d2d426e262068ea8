// Runs the self-test's probes on the device.
#include "runtime/probe.h"

#include "base/copy_bytes.h"
#include "kernels/control/cursor.h"
#include "runtime/test_input.h"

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
  const fb::Fingerprint& print = at(test.steps(), probe.step());

  Random random(probe.seed());
  std::uint32_t hash = 0;
  bool are_sums_near = true;
  for (std::uint32_t turn = 0; turn < probe.turns(); ++turn) {
    rewind_bands(runner);
    for (const fb::Fill& fill : fills.subspan(probe.first_fill(), probe.fill_count())) {
      if (!make_fill(runner, step, fill, std::as_bytes(span_of(test.values())), random))
        return kMalformedProbe;
    }
    std::uint32_t next = probe.step();
    if (const Status status = run_step(runner, next); !status) return status;
    const std::span<const std::byte> result = runner.step_bytes(probe.step());
    if (probe.tolerance() == 0) {
      hash = chain_hash(hash, digest_bytes(result, {print.run_bytes(), print.stride_bytes()}));
      continue;
    }
    digest_blocks(result, probe.exponent(), hash, [&](std::uint32_t sum) {
      are_sums_near = are_sums_near && !sums.empty() &&
                      std::min(sum - sums[0], sums[0] - sum) <= probe.tolerance();
      if (are_sums_near) sums = sums.subspan(1);
    });
  }
  if (are_sums_near && hash == probe.hash()) return {};
  return {.code = Code::kStepDiverged, .step = probe.step()};
}

}  // namespace

bool make_fill(Runner& runner, const fb::Step& step, const fb::Fill& fill,
               std::span<const std::byte> values, Random& random) {
  const fb::Operand& operand =
      fill.operand() < step.inputs()->size() ? at(step.inputs(), fill.operand()) : *step.output();
  if (operand.region() <= fb::Region::Constants || fill.type() >= kTypeCount) return false;
  const std::span<std::byte> tensor = runner.write(operand);
  const auto type = static_cast<Type>(fill.type());
  const std::size_t element = element_bytes(type);
  if (fill.pattern() == fb::Pattern::Range || fill.pattern() == fb::Pattern::Patches) {
    fill_random(tensor, type, {fill.low(), fill.spread(), fill.exponent()}, random);
    if (fill.pattern() == fb::Pattern::Patches) clear_patches(tensor, element, random);
    return true;
  }
  if (fill.pattern() == fb::Pattern::Constants) {
    const auto* constants = runner.plan().root().constants();
    values = std::as_bytes(std::span(constants->data(), constants->size()));
  }
  const bool picks = fill.pattern() == fb::Pattern::Picks;
  const auto start = static_cast<std::uint32_t>(fill.low());
  const std::uint64_t size = picks ? (std::uint64_t{fill.spread()} + 1) * element : tensor.size();
  if (start + size > values.size()) return false;
  values = values.subspan(start, static_cast<std::size_t>(size));
  if (picks) {
    fill_with_picks(tensor, element, values, random);
  } else {
    copy_bytes(values, tensor.data());
  }
  return true;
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
