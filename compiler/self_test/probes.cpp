// Decides which steps get probes and how many turns each probe has, within budgets for time and
// flash. In one turn, a probe fills its step's inputs, runs the step and digests the output.
#include "compiler/self_test/probes.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>
#include <utility>

#include "compiler/self_test/trial.h"
#include "runtime/probe.h"

namespace ingot {
namespace {

std::uint64_t outputs_of(const Step& step) {
  return std::min(step.footprint.output.elements.value(), step.footprint.work.value());
}

// Returns the cost of one turn of a probe of `step`: filling the inputs, running the step and
// digesting the output. The unit is the time of one multiply-accumulate on a microcontroller.
std::uint64_t cost_of_turn(const Program& program, const Step& step) {
  constexpr std::uint64_t kStart = 500;
  constexpr std::uint64_t kFilledByte = 16;
  constexpr std::uint64_t kDigestedByte = 6;
  std::uint64_t cost = kStart + step.footprint.work.value() + kDigestedByte * step.output.bytes;
  step.for_each_input([&](const Access& input) {
    if (!program.buffers[input.buffer].constant) cost += kFilledByte * input.bytes;
  });
  return cost;
}

// Returns the budget for the second pass of probes, in multiply-accumulates. The budget keeps the
// whole self-test under the time of five runs. Two of those are real runs, and the plan's checksum
// costs 2.4 multiply-accumulates for each byte. A tiny plan gets a larger budget, because it has
// few results in which a rare case could show, and its self-test is short anyway.
std::uint64_t budget_of(const Plan& plan) {
  const auto work = static_cast<double>(plan.work());
  const double checksum = 2.4 * static_cast<double>(plan.bytes().size());
  const double usual = std::min(2.7 * work - checksum, 1.25 * work);
  return static_cast<std::uint64_t>(std::max({usual, 1e6 - 2 * work - checksum, 50'000.0}));
}

// Maps the index of each step that the second pass probes to the number of turns of its probe.
using Turns = std::map<std::uint32_t, std::uint32_t>;

class Prober {
 public:
  Prober(const Plan& plan, const Program& program, const Rehearsal& rehearsal)
      : plan_(plan), program_(program), rehearsal_(rehearsal), is_settled_(program.steps.size()) {}

  std::vector<Probe> make_all() {
    probe_unchecked_steps();
    probe_clamps();
    probe_edges();
    return std::exchange(probes_, {});
  }

  std::vector<std::uint32_t> unchecked_steps() const {
    std::vector<std::uint32_t> steps;
    for (std::uint32_t i = 0; i < step_count(); ++i) {
      if (rehearsal_.steps[i].check == fb::Check::Unchecked && !is_settled_[i]) steps.push_back(i);
    }
    return steps;
  }

 private:
  std::uint32_t step_count() const { return static_cast<std::uint32_t>(program_.steps.size()); }
  std::uint64_t cost_of(std::uint32_t step) const {
    return cost_of_turn(program_, program_.steps[step]);
  }

  // Returns the operands of `step` that a probe must fill. These are the inputs that are not
  // constants and for which `is_known(buffer)` is false. The output must be filled too if the step
  // leaves gaps in it that the digest covers, as a padded copy does.
  template <typename IsKnown>
  Unknowns unknowns_of(const Step& step, IsKnown is_known) const {
    Unknowns unknowns;
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      const std::optional<Access>& input = step.inputs[i];
      unknowns[i] = input && !program_.buffers[input->buffer].constant && !is_known(input->buffer);
    }
    unknowns[kOutputOperand] = step.footprint.leaves_gaps() && step.written.stride_bytes == 0 &&
                               !is_known(step.output.buffer);
    return unknowns;
  }
  Unknowns all_operands_of(const Step& step) const {
    return unknowns_of(step, [](std::size_t /*buffer*/) { return false; });
  }

  std::optional<Probe> find_best(Trial& trial, std::uint32_t step, Unknowns unknowns,
                                 std::uint32_t tries) const {
    return trial.find_best(
        propose_recipes(program_, program_.steps[step], rehearsal_.samples[step], unknowns), tries,
        has_nonfinite(rehearsal_.steps[step]));
  }

  // Makes the first pass: probes each step in order, from the first that has no fingerprint to the
  // last. A buffer is known if earlier probes of this pass computed all of it exactly.
  void probe_unchecked_steps() {
    if (rehearsal_.unchecked_steps == 0) return;
    HostRunner host(plan_, program_);
    enum class Contents : std::uint8_t { kUnwritten, kKnown, kUnknown };
    std::vector<Contents> contents(program_.buffers.size());
    const auto is_known = [&](std::size_t buffer) { return contents[buffer] == Contents::kKnown; };
    // A buffer that holds an input or the state is never known. It may be a concatenation whose
    // other parts are written by steps, and those writes must not mark the whole buffer as known.
    for (const ProgramPort& port : program_.inputs) contents[port.data.buffer] = Contents::kUnknown;
    for (std::size_t i = 0; i < contents.size(); ++i) {
      const Buffer& buffer = program_.buffers[i];
      if (buffer.home == Buffer::Home::kState && !buffer.replaces) contents[i] = Contents::kUnknown;
    }
    std::size_t unchecked = 0;
    for (std::uint32_t i = 0; unchecked < rehearsal_.unchecked_steps; ++i) {
      const Step& step = program_.steps[i];
      unchecked += rehearsal_.steps[i].check == fb::Check::Unchecked ? 1U : 0U;
      bool is_exact = false;
      if (unchecked != 0) {
        Trial trial(host, i, 1);
        std::optional<Probe> probe = find_best(trial, i, unknowns_of(step, is_known), 1);
        // The results of earlier probes may be invalid for this step, such as indices that are out
        // of range. In that case, try again with seeded bytes in every input.
        if (!probe) probe = find_best(trial, i, all_operands_of(step), 1);
        is_settled_[i] = probe.has_value();
        if (probe) probes_.push_back(std::move(*probe));
        is_exact = is_settled_[i] && step.precision == Precision::kMoves && step.to_end == 0;
        // The failed attempts have written to the host's arena, and the device will not repeat
        // those writes. So no buffer's contents are known any more.
        if (!is_settled_[i]) std::ranges::fill(contents, Contents::kUnknown);
      }
      Contents& written = contents[step.output.buffer];
      written = is_exact && written != Contents::kUnknown ? Contents::kKnown : Contents::kUnknown;
    }
  }

  // Returns the steps with exact results, in the order in which they should get probes. Steps in
  // `taken` and repeated steps are left out. The order has one step of each kernel, then a second
  // of each, and so on. Steps with small outputs come first, because an ordinary run gives them the
  // fewest chances to meet an edge case.
  std::vector<std::uint32_t> rank_exact_steps(const Turns& taken) const {
    std::vector<std::uint32_t> steps;
    for (std::uint32_t i = 0; i < step_count(); ++i) {
      const Step& step = program_.steps[i];
      if (!taken.contains(i) && step.precision == Precision::kMoves && !is_repeated_[i])
        steps.push_back(i);
    }
    std::ranges::stable_sort(steps, {},
                             [&](std::uint32_t i) { return outputs_of(program_.steps[i]); });
    std::map<const Kernel*, std::uint32_t> seen;
    std::vector<std::uint32_t> round(step_count());
    for (const std::uint32_t i : steps) round[i] = seen[program_.steps[i].kernel]++;
    std::ranges::stable_sort(steps, {}, [&](std::uint32_t i) { return round[i]; });
    return steps;
  }

  Turns share_out_turns() const {
    std::uint64_t budget = budget_of(plan_);
    const auto spend = [&](std::uint64_t cost) {
      const bool is_affordable = cost <= budget;
      if (is_affordable) budget -= cost;
      return is_affordable;
    };
    Turns turns;
    for (std::uint32_t i = 0; i < step_count(); ++i) {
      if (rehearsal_.steps[i].check != fb::Check::Floats || is_settled_[i]) continue;
      // Skip a step that only moves a few floats out of a large tensor, such as a small slice,
      // because its probe would have to fill the whole input.
      const Step& step = program_.steps[i];
      if (step.precision == Precision::kMoves && cost_of(i) > 2048 * (outputs_of(step) + 64))
        continue;
      turns[i] = 1;
      budget -= std::min(budget, cost_of(i));
    }

    // Limit the number of probes of exact steps, because each probe takes about 30 bytes of flash.
    std::size_t room = std::max<std::size_t>(7, plan_.bytes().size() / 32'768);
    for (const std::uint32_t i : rank_exact_steps(turns)) {
      if (room == 0 || !spend(cost_of(i))) continue;
      turns[i] = 1;
      --room;
    }

    // Double the turns of the probes that have few results. The total number of extra turns is
    // limited, because each turn is a separate submission on a GPU.
    constexpr std::uint64_t kEnoughResults = 8192;
    std::uint32_t spare_turns = 256;
    for (std::uint32_t had = 1; had < kMostProbeTurns; had *= 2) {
      for (auto& [i, count] : turns) {
        const Step& step = program_.steps[i];
        const bool wants_more = count == had && had * outputs_of(step) < kEnoughResults &&
                                !is_repeated_[i] &&
                                (step.precision == Precision::kMoves || had < 4);
        if (!wants_more || had > spare_turns || !spend(had * cost_of(i))) continue;
        count *= 2;
        spare_turns -= had;
      }
    }
    return turns;
  }

  // Makes the second pass: probes single steps on inputs that are chosen to reach both ends of each
  // step's clamp.
  void probe_clamps() {
    const Turns turns = share_out_turns();
    std::uint64_t cost = 1;
    for (const auto& [i, count] : turns) cost += count * (cost_of(i) + 4096);
    const auto tries =
        static_cast<std::uint32_t>(std::clamp<std::uint64_t>((1 << 27) / cost, 1, 12));
    // These probes fill every input that they read, so they are independent of each other, and two
    // threads with a runner each can share them out.
    const std::vector<std::pair<std::uint32_t, std::uint32_t>> wanted(turns.begin(), turns.end());
    std::vector<std::optional<Probe>> made(wanted.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      std::optional<HostRunner> host;
      for (std::size_t at = next++; at < wanted.size(); at = next++) {
        const auto [i, count] = wanted[at];
        // If a fingerprint already checks the step bit for bit, a probe is useful only with
        // well-chosen inputs. So such a step gets at least three tries.
        const std::uint32_t least_tries = rehearsal_.steps[i].check != fb::Check::Floats ? 3 : 1;
        Trial trial(host ? *host : host.emplace(plan_, program_), i, count);
        made[at] =
            find_best(trial, i, all_operands_of(program_.steps[i]), std::max(tries, least_tries));
      }
    };
    // There are two runners, but count the memory of three, because each runner also holds a copy
    // of a step's operands.
    std::future<void> helper = std::async(launch_policy(plan_, 3), work);
    work();
    helper.get();
    for (std::optional<Probe>& probe : made) {
      if (probe) probes_.push_back(std::move(*probe));
    }
  }

  // Returns, for each step, whether it gets probes of edge cases. Every step that compares values
  // or takes indices does, unless it repeats an earlier step. Among the other steps with float32
  // results, each kernel gets up to three of different sizes, within a budget of about a quarter of
  // a run.
  std::vector<bool> choose_for_edges() const {
    std::vector<bool> is_chosen(step_count());
    std::map<std::string_view, std::vector<std::uint32_t>> others;
    for (std::uint32_t i = 0; i < step_count(); ++i) {
      const Step& step = program_.steps[i];
      if (is_repeated_[i]) continue;
      is_chosen[i] = step.edges || step.table_rows != 0;
      if (!is_chosen[i] && program_.buffers[step.output.buffer].type == Type::kFloat32)
        others[step.kernel->name].push_back(i);
    }
    const auto cost = [&](std::uint32_t i) { return cost_of(i); };
    for (auto& [kernel, steps] : others) std::ranges::stable_sort(steps, {}, cost);
    std::uint64_t budget = std::clamp<std::uint64_t>(plan_.work() / 4, 1 << 22, 1 << 26);
    for (std::size_t half = 0; half <= 2; ++half) {
      for (const auto& [kernel, steps] : others) {
        const std::uint32_t i = steps[half * (steps.size() - 1) / 2];
        if (is_chosen[i] || cost_of(i) > budget) continue;
        is_chosen[i] = true;
        budget -= cost_of(i);
      }
    }
    return is_chosen;
  }

  // Makes the third and fourth passes, which probe edge cases.
  void probe_edges() {
    const std::vector<bool> is_chosen = choose_for_edges();
    std::optional<HostRunner> host;
    std::array<std::vector<Probe>, 2> passes;
    std::uint64_t spare_turns = 512;
    for (std::uint32_t i = 0; i < step_count(); ++i) {
      const Step& step = program_.steps[i];
      if (!is_chosen[i]) continue;
      const std::vector<Recipe> recipes =
          propose_edge_recipes(program_, step, rehearsal_.samples[i], all_operands_of(step));
      if (recipes.empty()) continue;
      // A step that compares or takes indices gets extra turns for about 256 more results. Any
      // other step gets one extra turn, which tests it with the first turn's results still in its
      // output.
      const std::uint64_t wanted = step.edges || step.table_rows != 0 ? 256 / outputs_of(step) : 1;
      const std::uint64_t more_turns =
          std::min({std::uint64_t{31}, wanted, (1 << 20) / cost_of(i), spare_turns});
      spare_turns -= more_turns;
      Trial trial(host ? *host : host.emplace(plan_, program_), i,
                  static_cast<std::uint32_t>(1 + more_turns));
      for (std::size_t pass = 0; pass < recipes.size(); ++pass) {
        if (auto probe =
                trial.measure(recipes[pass], 1, /*allows_nonfinite=*/step.edges != nullptr))
          passes.at(pass).push_back(std::move(*probe));
      }
    }
    for (std::vector<Probe>& pass : passes) std::ranges::move(pass, std::back_inserter(probes_));
  }

  // Returns, for each step, whether it repeats an earlier step: it has the same kernel, parameters
  // and constants, and differs only in the addresses of its other operands.
  std::vector<bool> find_repeats() const {
    std::set<std::vector<std::uint32_t>> calls;
    std::vector<bool> is_repeated;
    for (const fb::Step* step : *plan_.root().steps()) {
      std::vector<std::uint32_t> call{step->kernel(), step->params()->offset()};
      for (const fb::Operand* input : *step->inputs())
        call.push_back(input->region() == fb::Region::Constants ? input->offset() : UINT32_MAX);
      is_repeated.push_back(!calls.insert(std::move(call)).second);
    }
    return is_repeated;
  }

  const Plan& plan_;
  const Program& program_;
  const Rehearsal& rehearsal_;
  std::vector<bool> is_repeated_ = find_repeats();
  // For each step, whether the first pass, `probe_unchecked_steps`, made a probe for it.
  std::vector<bool> is_settled_;
  std::vector<Probe> probes_;
};

}  // namespace

std::vector<std::uint32_t> add_probes(fb::SelfTestT& test, const Plan& plan, const Program& program,
                                      const Rehearsal& rehearsal) {
  Prober prober(plan, program, rehearsal);
  std::map<Bytes, std::size_t> value_offsets;
  std::map<Recipe, std::uint32_t> first_fills;
  for (const Probe& probe : prober.make_all()) {
    const auto [first_fill, is_new] =
        first_fills.try_emplace(probe.recipe, static_cast<std::uint32_t>(test.fills.size()));
    for (std::size_t i = 0; is_new && i < probe.recipe.size(); ++i) {
      const OperandFill& fill = probe.recipe[i];
      const auto [offset, are_new] = value_offsets.try_emplace(fill.values, test.values.size());
      for (std::size_t at = 0; are_new && at < fill.values.size(); ++at)
        test.values.push_back(std::to_integer<std::uint8_t>(fill.values[at]));
      test.fills.push_back(fill.placed_at(offset->second));
    }
    test.probes.emplace_back(
        probe.step, first_fill->second, probe.hash, probe.tolerance,
        static_cast<std::int8_t>(probe.exponent), static_cast<std::uint8_t>(probe.recipe.size()),
        static_cast<std::uint8_t>(probe.turns), static_cast<std::uint8_t>(probe.seed));
    test.sums.insert(test.sums.end(), probe.sums.begin(), probe.sums.end());
  }
  return prober.unchecked_steps();
}

}  // namespace ingot
