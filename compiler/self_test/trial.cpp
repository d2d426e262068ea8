// Ranks a step's candidate probes by how well their results would reveal a fault, and measures the
// digest and the tolerance of the best.
#include "compiler/self_test/trial.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "compiler/self_test/sketch.h"
#include "runtime/probe.h"

namespace ingot {
namespace {

std::span<const float> floats_in(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float)};
}

// A score of how well a probe's results would reveal a fault. The fields are in order of
// importance, and higher is better. A good probe has both clamped and unclamped results: clamping
// hides any error in the accumulator, but only a clamped result tests the clamp.
struct Merit {
  bool is_finite = false;
  bool has_enough_unclamped = false;
  // The number of ends of the results' range at which values are clamped, from 0 to 2. For
  // integers, four times the width of that range is added.
  double reach = 0;
  // Whether the last result of some turn is unclamped. That result matters because most kernels
  // handle the tails of rows and columns in a separate loop.
  bool is_last_unclamped = false;
  std::size_t unclamped = 0;

  auto operator<=>(const Merit&) const = default;
};

Merit merit_of(std::span<const std::byte> results, Type type, std::size_t turns) {
  // To save time, score only the last kMostBytes of a large result. A probe with a large result
  // always has a single turn.
  constexpr std::size_t kMostBytes = 1 << 17;
  if (turns == 1) results = results.last(std::min(results.size(), kMostBytes));
  const auto count = static_cast<std::int64_t>(results.size() / element_bytes(type));
  const std::vector<double> numbers = Tensor{type, {count}, to_bytes(results)}.numbers();
  if (!std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); })) return {};
  const std::ranges::minmax_result<double> ends = std::ranges::minmax(numbers);
  const auto is_clamp = [&](double end) { return std::ranges::count(numbers, end) > 1; };
  const bool clamps_low = is_clamp(ends.min);
  const bool clamps_high = is_clamp(ends.max);
  const auto is_unclamped = [&](double number) {
    return (!clamps_low || number != ends.min) && (!clamps_high || number != ends.max);
  };
  Merit merit{.is_finite = true,
              .reach = (is_float(type) ? 0 : 4 * (ends.max - ends.min)) + (clamps_low ? 1 : 0) +
                       (clamps_high ? 1 : 0),
              .unclamped = static_cast<std::size_t>(std::ranges::count_if(numbers, is_unclamped))};
  merit.has_enough_unclamped = 8 * merit.unclamped >= numbers.size();
  for (std::size_t turn = 1; turn <= turns; ++turn)
    merit.is_last_unclamped |= is_unclamped(numbers[turn * (numbers.size() / turns) - 1]);
  return merit;
}

// Returns the Euclidean distance between `some` and `others`. Returns infinity if one of them has a
// NaN or an infinity where the other has a different value.
double distance_between(std::span<const float> some, std::span<const float> others) {
  std::array<double, 4> squares{};
  for (std::size_t i = 0; i < some.size(); ++i) {
    const double difference = double{some[i]} - others[i];
    if (std::isfinite(difference)) {
      squares[i % squares.size()] += difference * difference;
    } else if (some[i] != others[i] && !(std::isnan(some[i]) && std::isnan(others[i]))) {
      return HUGE_VAL;
    }
  }
  return std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0));
}

// Returns a fill from the plan's constants for each input of step `index` that is prefetched.
Recipe fill_prefetched(const Plan& plan, const Program& program, std::uint32_t index) {
  Recipe recipe;
  const Step& step = program.steps[index];
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    const std::optional<Access>& input = step.inputs[i];
    if (!input || !program.buffers[input->buffer].is_prefetched()) continue;
    std::uint32_t copy = index;
    while (program.steps[copy].output.buffer != input->buffer) --copy;
    const fb::Operand& source = at(at(plan.root().steps(), copy).inputs(), 0);
    recipe.push_back(
        {.operand = static_cast<std::uint8_t>(i),
         .pattern = fb::Pattern::Constants,
         .range = {.low = static_cast<std::int32_t>(source.offset() + input->offset)}});
  }
  return recipe;
}

}  // namespace

Trial::Trial(HostRunner& host, std::uint32_t step, std::uint32_t turns)
    : host_(host),
      index_(step),
      step_(host.program().steps[step]),
      placed_(at(host.runner().plan().root().steps(), step)),
      type_(host.program().buffers[step_.output.buffer].type),
      turns_(turns),
      weights_(fill_prefetched(host.runner().plan(), host.program(), step)) {
  const auto is_overwritten = [&](const fb::Operand& input) {
    return overlap(input, *placed_.output());
  };
  if (std::ranges::any_of(span_of(placed_.inputs()), is_overwritten))
    overwritten_ = to_bytes(host.runner().read(*placed_.output()));
}

template <typename Visit>
bool Trial::run_turns(const Recipe& recipe, std::uint32_t seed, Perturbation* perturbation,
                      Visit visit) {
  Runner& runner = host_.runner();
  std::ranges::copy(overwritten_, runner.write(*placed_.output()).begin());
  Random random(seed);
  for (std::uint32_t turn = 0; turn < turns_; ++turn) {
    rewind_bands(runner);
    for (const OperandFill& fill : recipe)
      expect(make_fill(runner, placed_, fill.placed_at(0), fill.values, random));
    for (const OperandFill& fill : weights_)
      expect(make_fill(runner, placed_, fill.placed_at(0), {}, random));
    if (!host_.run(index_, perturbation)) return false;
    visit(runner.step_bytes(index_));
  }
  return true;
}

std::optional<Bytes> Trial::collect(const Recipe& recipe, std::uint32_t seed) {
  Bytes results;
  const bool succeeds = run_turns(recipe, seed, nullptr, [&](std::span<const std::byte> output) {
    step_.written.for_each(output, [&](std::span<const std::byte> run) {
      results.insert(results.end(), run.begin(), run.end());
    });
  });
  return succeeds ? std::optional(std::move(results)) : std::nullopt;
}

// Each perturbed run gives one sample of the distance, and that sample is noisy if the step has few
// results, so such a step gets more runs. The runs come in pairs with opposite perturbations.
std::optional<double> Trial::find_deviation(const Probe& probe,
                                            std::span<const std::byte> results) {
  if (step_.precision != Precision::kRounds) return 0;
  const bool is_one_enough =
      results.size() >= kProbeBlockBytes && is_slow_to_run(host_.runner().plan());
  const std::size_t runs =
      is_one_enough ? 1 : 2 * std::clamp<std::size_t>(64 / floats_in(results).size(), 1, 4);
  double distance = 0;
  for (std::uint32_t run = 0; run < runs; ++run) {
    Perturbation perturbation{Random(run / 2 + 1), run % 2 == 0 ? 1 : -1};
    std::span<const std::byte> expected = results;
    const auto compare = [&](std::span<const std::byte> output) {
      while (!output.empty()) {
        const std::size_t size = std::min(output.size(), kProbeBlockBytes);
        distance = std::max(distance, distance_between(floats_in(output.first(size)),
                                                       floats_in(expected.first(size))));
        output = output.subspan(size);
        expected = expected.subspan(size);
      }
    };
    const bool are_inputs_intact = turns_ == 1 && overwritten_.empty();
    if (!run_turns(are_inputs_intact ? Recipe() : probe.recipe, probe.seed, &perturbation, compare))
      return std::nullopt;
  }
  return std::isfinite(distance) ? std::optional(distance) : std::nullopt;
}

std::optional<Probe> Trial::measure(const Recipe& recipe, std::uint32_t seed,
                                    bool allows_nonfinite) {
  const std::optional<Bytes> results = collect(recipe, seed);
  if (!results) return std::nullopt;
  Probe probe{index_, turns_, recipe, seed};
  probe.recipe.insert(probe.recipe.end(), weights_.begin(), weights_.end());
  const std::size_t turn_bytes = results->size() / turns_;
  const auto of_turn = [&](std::size_t turn) {
    return std::span(*results).subspan(turn * turn_bytes, turn_bytes);
  };
  if (step_.precision == Precision::kMoves) {
    for (std::size_t turn = 0; turn < turns_; ++turn)
      probe.hash = chain_hash(probe.hash, digest_bytes(of_turn(turn), {}));
    return probe;
  }

  const Sketch sketch(*results, {});
  if (!allows_nonfinite && !sketch.has_same_nonfinite(Sketch())) return std::nullopt;
  const std::optional<double> distance = find_deviation(probe, *results);
  if (!distance) return std::nullopt;
  probe.exponent = exponent_above(sketch.largest());
  const std::size_t block = std::min(turn_bytes, kProbeBlockBytes) / sizeof(float);
  probe.tolerance =
      static_cast<std::uint32_t>(std::min(tolerance_for(*distance, block, probe.exponent), 0x1p31));
  // The tolerance is in multiples of the digest's largest weight, and the smallest weight is half
  // of that. So an error must be twice the tolerance to be detected in every element.
  probe.blur = std::ldexp(2.0 * probe.tolerance, probe.exponent - FloatDigest::kFractionBits) /
               std::max(sketch.typical(), 0x1p-200);
  for (std::size_t turn = 0; turn < turns_; ++turn) {
    digest_blocks(of_turn(turn), probe.exponent, probe.hash,
                  [&](std::uint32_t sum) { probe.sums.push_back(sum); });
  }
  return probe;
}

std::optional<Probe> Trial::find_best(const Recipes& recipes, std::uint32_t tries,
                                      bool expects_nonfinite) {
  struct Candidate {
    const Recipe* recipe;
    std::uint32_t seed = 1;
    Merit merit;
  };
  std::vector<Candidate> candidates;
  const auto kinds = static_cast<std::uint32_t>(recipes.preferred.size());
  for (std::uint32_t i = 0; i < std::max(tries, kinds); ++i) {
    Candidate candidate{&recipes.preferred[i % kinds], 1 + i / kinds};
    if (tries > 1 && i < tries) {
      const std::optional<Bytes> results = collect(*candidate.recipe, candidate.seed);
      if (!results) continue;
      candidate.merit = merit_of(*results, type_, turns_);
    }
    candidates.push_back(candidate);
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::merit);

  // Measure the recipes in order of merit until one gives a probe that detects an error of 0.8%.
  // The first may not, because large inputs to a function such as a sine magnify its rounding
  // errors, and so widen the probe's tolerance.
  constexpr double kSharpEnough = 0.008;
  std::optional<Probe> best;
  std::set<const Recipe*> measured;
  for (const Candidate& candidate : candidates) {
    if (!measured.insert(candidate.recipe).second) continue;
    std::optional<Probe> probe = measure(*candidate.recipe, candidate.seed, expects_nonfinite);
    if (probe && (!best || 2 * probe->blur < best->blur)) best = std::move(probe);
    if (best && best->blur <= kSharpEnough) break;
  }
  if (best) return best;

  for (const Recipe& recipe : recipes.fallbacks) candidates.push_back({&recipe});
  for (const bool allows_nonfinite : {expects_nonfinite, true}) {
    for (const Candidate& candidate : candidates) {
      if (auto probe = measure(*candidate.recipe, candidate.seed, allows_nonfinite)) return probe;
    }
  }
  return std::nullopt;
}

}  // namespace ingot
