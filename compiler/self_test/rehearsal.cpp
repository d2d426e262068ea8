#include "compiler/self_test/rehearsal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <ranges>

#include "compiler/self_test/nudge.h"
#include "compiler/self_test/sketch.h"
#include "runtime/schema.h"

namespace ingot {
namespace {

// The tolerance, in standard deviations of the nudged runs' digests.
constexpr double kMargin = 8;
// Pairs of runs with opposite nudges, so that an edge on either side is found.
constexpr std::uint32_t kNudgedRuns = 4;

// What a step writes or an output holds.
struct Written {
  std::span<const std::byte> bytes;
  Runs runs;
  Type type;
};

// That in the reference run.
struct Reference {
  Runs runs;
  std::uint32_t hash = 0;
  bool is_float = false;
  Sketch sketch;
  int exponent = 0;
  FloatDigest digest;
};

// How the same differs in nudged runs.
struct Deviation {
  bool in_bits = false;
  bool in_finiteness = false;
  double distance = 0;

  void include(const Deviation& other) {
    in_bits |= other.in_bits;
    in_finiteness |= other.in_finiteness;
    distance = std::max(distance, other.distance);
  }
};

Reference reference_of(const Written& written) {
  Reference result{written.runs, digest_bytes(written.bytes, written.runs),
                   written.type == Type::kFloat32};
  if (!result.is_float) return result;
  result.sketch = Sketch(written.bytes, written.runs);
  result.exponent = std::ilogb(std::max(result.sketch.largest(), 0x1p-100F)) + 1;
  result.digest = digest_floats(written.bytes, written.runs, result.exponent);
  return result;
}

Deviation deviation_of(const Written& written, const Reference& reference) {
  if (digest_bytes(written.bytes, written.runs) == reference.hash) return {};
  if (!reference.is_float) return {.in_bits = true};
  return {true, digest_floats(written.bytes, written.runs, 0).hash != reference.digest.hash,
          Sketch(written.bytes, written.runs).distance_to(reference.sketch)};
}

Status run_nudged(Runner& runner, const Program& program, std::uint32_t index, Random& random,
                  int direction) {
  const Step& step = program.steps[index];
  const fb::Step& placed = at(runner.plan().root().steps(), index);
  const auto nudge = [&](const fb::Operand& operand) {
    auto* values = reinterpret_cast<float*>(runner.write(operand).data());
    return Nudge({values, operand.bytes() / sizeof(float)}, random, direction);
  };
  // Other steps must see the inputs as they were.
  std::vector<Nudge> to_undo;
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    const std::optional<Access>& input = step.inputs[i];
    if (!input || program.buffers[input->buffer].constant ||
        program.buffers[input->buffer].type != Type::kFloat32)
      continue;
    Nudge nudged = nudge(at(placed.inputs(), i));
    if (runner.read(at(placed.inputs(), i)).data() != runner.step_bytes(index).data())
      to_undo.push_back(std::move(nudged));
  }
  const Status status = runner.run_steps({index, index + 1});
  for (const Nudge& nudged : std::views::reverse(to_undo)) nudged.undo();
  nudge(*placed.output());
  return status;
}

// Run 0 is the reference. `observe` sees what each step writes, and then each output.
Status play(const Plan& plan, const Program& program, const WriteInputs& write_inputs,
            std::uint32_t number, const std::function<void(const Written&)>& observe) {
  Bytes arena(plan.arena_bytes());
  Bytes state(plan.state_bytes());
  Bytes external(plan.external_bytes());
  Runner runner = *Runner::create(
      plan, {.arena = arena, .state = state, .external = external, .isa = Isa::kPortable});
  write_inputs(runner);
  Random random((number + 1) / 2);
  for (std::uint32_t i = 0; i < program.steps.size(); ++i) {
    const Step& step = program.steps[i];
    const Status status = number != 0 && step.precision == Precision::kRounds
                              ? run_nudged(runner, program, i, random, number % 2 == 0 ? 1 : -1)
                              : runner.run_steps({i, i + 1});
    if (!status) return status;
    observe({runner.step_bytes(i), step.written, program.buffers[step.output.buffer].type});
  }
  for (std::size_t i = 0; i < program.outputs.size(); ++i)
    observe({runner.output_bytes(i), {}, program.outputs[i].type.element});
  return {};
}

// The worst of the nudged runs, for each of the references.
Result<std::vector<Deviation>> find_deviations(const Plan& plan, const Program& program,
                                               const WriteInputs& write_inputs,
                                               const std::vector<Reference>& references) {
  std::vector<Deviation> worst(references.size());
  if (std::ranges::count(program.steps, Precision::kRounds, &Step::precision) == 0) return worst;
  const auto compare = [&](std::uint32_t number) -> Result<std::vector<Deviation>> {
    std::vector<Deviation> found;
    const Status status = play(plan, program, write_inputs, number, [&](const Written& written) {
      found.push_back(deviation_of(written, references[found.size()]));
    });
    if (!status) return status;
    return found;
  };
  constexpr std::uint64_t kWorthThreads = 1'000'000;
  constexpr std::size_t kSmallRegionBytes = 16 << 20;
  const bool side_by_side =
      plan.work() >= kWorthThreads &&
      plan.arena_bytes() + plan.state_bytes() + plan.external_bytes() <= kSmallRegionBytes;
  const auto policy =
      side_by_side ? std::launch::async | std::launch::deferred : std::launch::deferred;
  std::array<std::future<Result<std::vector<Deviation>>>, kNudgedRuns> runs;
  for (std::uint32_t i = 0; i < kNudgedRuns; ++i) runs[i] = std::async(policy, compare, i + 1);
  for (auto& run : runs) {
    const auto found = run.get();
    if (!found) return found.error();
    for (std::size_t i = 0; i < worst.size(); ++i) worst[i].include((*found)[i]);
  }
  return worst;
}

// How a buffer's contents may differ on another machine.
enum class Trust : std::uint8_t { kSameBits, kNearby, kUnknown };

// Sets `trust` to unknown if the runs disagree in a way that no tolerance covers.
fb::FingerprintT fingerprint(const Reference& reference, const Deviation& deviation, Trust& trust) {
  fb::FingerprintT print{.hash = reference.hash,
                         .run_bytes = reference.runs.run_bytes,
                         .stride_bytes = reference.runs.stride_bytes};
  if (trust == Trust::kNearby && reference.is_float) {
    print.check = fb::Check::Floats;
    print.hash = reference.digest.hash;
    print.exponent = static_cast<std::int16_t>(reference.exponent);
    print.sum = reference.digest.sum;
    // Truncation adds up to one unit to each element's error.
    const double units =
        std::ldexp(deviation.distance, FloatDigest::kFractionBits - reference.exponent) +
        std::sqrt(static_cast<double>(reference.sketch.count()));
    print.tolerance =
        static_cast<std::uint64_t>(std::min(kMargin * FloatDigest::kMaxWeight * units, 0x1p63));
    if (deviation.in_finiteness) trust = Trust::kUnknown;
  } else if (trust != Trust::kUnknown) {
    trust = deviation.in_bits ? Trust::kUnknown : Trust::kSameBits;
  }
  return trust == Trust::kUnknown ? fb::FingerprintT{.check = fb::Check::Unchecked} : print;
}

}  // namespace

Rehearsal rehearse(const Plan& plan, const Program& program, const WriteInputs& write_inputs) {
  std::vector<Reference> references;
  const Status status = play(plan, program, write_inputs, 0, [&](const Written& written) {
    references.push_back(reference_of(written));
  });
  if (!status) return {.failure = status};
  const auto deviations = find_deviations(plan, program, write_inputs, references);
  if (!deviations) return {.failure = deviations.error()};

  Rehearsal result;
  std::size_t next = 0;
  const auto next_fingerprint = [&](Trust& trust) {
    const std::size_t i = next++;
    return fingerprint(references[i], (*deviations)[i], trust);
  };
  std::vector<Trust> trust_in(program.buffers.size(), Trust::kSameBits);
  for (const Step& step : program.steps) {
    Trust trust = step.precision == Precision::kMoves ? Trust::kSameBits : Trust::kNearby;
    for (const std::optional<Access>& input : step.inputs)
      trust = input ? std::max(trust, trust_in[input->buffer]) : trust;
    result.steps.push_back(next_fingerprint(trust));
    trust_in[step.output.buffer] = std::max(trust_in[step.output.buffer], trust);
    result.unchecked_steps += trust == Trust::kUnknown ? 1 : 0;
  }
  for (const ProgramPort& port : program.outputs) {
    const fb::FingerprintT& print =
        result.outputs.emplace_back(next_fingerprint(trust_in[port.data.buffer]));
    if (print.check == fb::Check::Floats && print.hash != 0) result.has_nonfinite_output = true;
  }
  return result;
}

}  // namespace ingot
