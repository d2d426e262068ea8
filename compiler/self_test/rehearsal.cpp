#include "compiler/self_test/rehearsal.h"

#include <ingot/runner.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "runtime/fingerprint.h"
#include "runtime/schema.h"

namespace ingot {
namespace {

// A nudge is 16 to 64 units in the last place.
constexpr float kNudge = 0x1p-18F;
// The tolerance, in standard deviations of the nudged runs' digests.
constexpr double kMargin = 8;
// Pairs of runs with opposite nudges, so that an edge on either side is found.
constexpr std::uint32_t kNudgedRuns = 4;

template <typename Float, typename Byte>
std::span<Float> as_floats(std::span<Byte> bytes) {
  return {reinterpret_cast<Float*>(bytes.data()), bytes.size() / sizeof(float)};
}

class Run {
 public:
  // Run 0 is the reference.
  Run(const Plan& plan, const std::vector<Bytes>& inputs, std::uint32_t number)
      : arena_(plan.arena_bytes()),
        state_(plan.state_bytes()),
        external_(plan.external_bytes()),
        runner_(*Runner::create(
            plan,
            {.arena = arena_, .state = state_, .external = external_, .isa = Isa::kPortable})),
        random_((number + 1) / 2),
        direction_(number == 0       ? 0
                   : number % 2 == 0 ? kNudge
                                     : -kNudge) {
    for (std::size_t i = 0; i < inputs.size(); ++i)
      std::ranges::copy(inputs[i], runner_.input_bytes(i).begin());
  }

  std::span<const std::byte> read(const fb::Operand& operand) const {
    return runner_.read(operand);
  }

  Status step(const Program& program, std::uint32_t index) {
    const Step& step = program.steps[index];
    if (direction_ == 0 || step.precision != Precision::kRounds)
      return runner_.run_steps({index, index + 1});
    const fb::Step& placed = at(runner_.plan().root().steps(), index);
    // Other steps must see the inputs as they were.
    std::vector<std::pair<std::span<std::byte>, Bytes>> originals;
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      const std::optional<Access>& input = step.inputs[i];
      if (!input || program.buffers[input->buffer].constant ||
          program.buffers[input->buffer].type != Type::kFloat32)
        continue;
      const std::span<std::byte> bytes = runner_.write(at(placed.inputs(), i));
      if (bytes.data() != read(*placed.output()).data())
        originals.emplace(originals.begin(), bytes, to_bytes(bytes));
      nudge(bytes);
    }
    const Status status = runner_.run_steps({index, index + 1});
    for (const auto& [bytes, original] : originals) std::ranges::copy(original, bytes.begin());
    nudge(runner_.write(*placed.output()));
    return status;
  }

 private:
  void nudge(std::span<std::byte> bytes) {
    for (float& value : as_floats<float>(bytes)) {
      const std::uint32_t draw = random_.next();
      const float size = 0.5F + static_cast<float>(draw & 0xFF) / 512;
      value *= 1 + direction_ * (draw >> 31 != 0 ? size : -size);
      if (std::fpclassify(value) == FP_SUBNORMAL) value = 0;  // As some machines do.
    }
  }

  Bytes arena_;
  Bytes state_;
  Bytes external_;
  Runner runner_;
  Random random_;
  float direction_;
};

// The runs share nothing, so they take a heavy step side by side. Returns the first one's failure.
Status step_all(std::vector<Run>& runs, const Program& program, std::uint32_t index) {
  constexpr std::uint64_t kWorthThreads = 200'000;
  const bool is_heavy =
      runs.size() > 1 && program.steps[index].footprint.work.value() >= kWorthThreads;
  std::vector<std::future<Status>> outcomes;
  outcomes.reserve(runs.size());
  for (Run& run : runs) {
    outcomes.push_back(
        std::async(is_heavy ? std::launch::async | std::launch::deferred : std::launch::deferred,
                   [&] { return run.step(program, index); }));
  }
  for (std::future<Status>& outcome : outcomes) {
    if (const Status status = outcome.get(); !status) return status;
  }
  return {};
}

// How a buffer's contents may differ on another machine.
enum class Trust : std::uint8_t { kSameBits, kNearby, kUnknown };

std::vector<float> floats_in(std::span<const std::byte> bytes, Runs runs) {
  std::vector<float> values;
  runs.for_each(bytes, [&](std::span<const std::byte> run) {
    std::ranges::copy(as_floats<const float>(run), std::back_inserter(values));
  });
  return values;
}

// False if the runs disagree on which values are finite.
bool fingerprint_floats(const std::vector<Run>& runs, const fb::Operand& operand, Runs written,
                        fb::FingerprintT& print) {
  const std::vector<float> reference = floats_in(runs[0].read(operand), written);
  float largest = 0x1p-100F;
  for (const float value : reference)
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  print.exponent = static_cast<std::int16_t>(std::ilogb(largest) + 1);
  const FloatDigest digest = digest_floats(runs[0].read(operand), written, print.exponent);
  print.hash = digest.hash;
  print.sum = digest.sum;

  double worst = 0;  // The largest sum of squared differences.
  for (const Run& run : std::span(runs).subspan(1)) {
    const std::vector<float> nudged = floats_in(run.read(operand), written);
    double squares = 0;
    for (std::size_t i = 0; i < reference.size(); ++i) {
      if (nudged[i] == reference[i] || (std::isnan(nudged[i]) && std::isnan(reference[i])))
        continue;
      const double difference = double{nudged[i]} - reference[i];
      squares += difference * difference;
    }
    if (!std::isfinite(squares)) return false;
    worst = std::max(worst, squares);
  }
  // Truncation adds up to one unit to each element's error.
  const double units = std::ldexp(std::sqrt(worst), FloatDigest::kFractionBits - print.exponent) +
                       std::sqrt(static_cast<double>(reference.size()));
  print.tolerance =
      static_cast<std::uint64_t>(std::min(kMargin * FloatDigest::kMaxWeight * units, 0x1p63));
  return true;
}

// Sets `trust` to unknown if the runs disagree in a way that no tolerance covers.
fb::FingerprintT fingerprint(const std::vector<Run>& runs, const fb::Operand& operand, Runs written,
                             Type type, Trust& trust) {
  fb::FingerprintT print{.run_bytes = written.run_bytes, .stride_bytes = written.stride_bytes};
  if (trust == Trust::kNearby && type == Type::kFloat32) {
    print.check = fb::Check::Floats;
    if (!fingerprint_floats(runs, operand, written, print)) trust = Trust::kUnknown;
  } else if (trust != Trust::kUnknown) {
    print.hash = digest_bytes(runs[0].read(operand), written);
    const auto agrees = [&](const Run& run) {
      return digest_bytes(run.read(operand), written) == print.hash;
    };
    trust = std::ranges::all_of(std::span(runs).subspan(1), agrees) ? Trust::kSameBits
                                                                    : Trust::kUnknown;
  }
  return trust == Trust::kUnknown ? fb::FingerprintT{.check = fb::Check::Unchecked} : print;
}

}  // namespace

Rehearsal rehearse(const Plan& plan, const Program& program, const std::vector<Bytes>& inputs) {
  const bool rounds = std::ranges::count(program.steps, Precision::kRounds, &Step::precision) != 0;
  std::vector<Run> runs;
  for (std::uint32_t number = 0; number <= (rounds ? kNudgedRuns : 0); ++number)
    runs.emplace_back(plan, inputs, number);

  Rehearsal result;
  std::vector<Trust> trust_in(program.buffers.size(), Trust::kSameBits);
  for (std::uint32_t i = 0; i < program.steps.size(); ++i) {
    result.failure = step_all(runs, program, i);
    if (!result.failure) return result;
    const Step& step = program.steps[i];
    Trust trust = step.precision == Precision::kMoves ? Trust::kSameBits : Trust::kNearby;
    for (const std::optional<Access>& input : step.inputs)
      trust = input ? std::max(trust, trust_in[input->buffer]) : trust;
    const std::size_t buffer = step.output.buffer;
    result.steps.push_back(fingerprint(runs, *at(plan.root().steps(), i).output(), step.written,
                                       program.buffers[buffer].type, trust));
    trust_in[buffer] = std::max(trust_in[buffer], trust);
    result.unchecked_steps += trust == Trust::kUnknown ? 1 : 0;
  }
  for (std::size_t i = 0; i < program.outputs.size(); ++i) {
    const ProgramPort& port = program.outputs[i];
    result.outputs.push_back(fingerprint(runs, *at(plan.root().outputs(), i).data(), {},
                                         port.type.element, trust_in[port.data.buffer]));
    if (result.outputs.back().check == fb::Check::Floats && result.outputs.back().hash != 0)
      result.has_nonfinite_output = true;
  }
  return result;
}

}  // namespace ingot
