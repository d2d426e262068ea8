#include "compiler/memory/schedule.h"

#include <ingot/runner.h>

#include "compiler/error.h"
#include "compiler/memory/bands.h"
#include "compiler/memory/external.h"
#include "compiler/memory/rewrites.h"

namespace ingot {
namespace {

using Overlap = BandChooser::Overlap;
constexpr std::array kOverlaps{Overlap::kAny, Overlap::kInputsOnly};
// How many estimates are tried for each of them.
constexpr std::size_t kTries = 6;
// An arena that keeps most of a chain's rows in the second-level caches of an application CPU.
constexpr std::size_t cache_bytes_for(std::size_t threads) { return 1'000'000 + 400'000 * threads; }

// Estimates only suggest choices, so each is packed to see what it really needs.
class Trials {
 public:
  Trials(const Program& program, const Target& target, std::size_t word_bytes)
      : chooser_(program, word_bytes), target_(target) {}

  // From the least estimate upwards, while an estimate could still beat the best so far.
  Schedule smallest(Schedule best) {
    std::set<std::vector<Banding>> tried{{}};
    for (const Overlap overlap : kOverlaps) {
      const std::size_t least = chooser_.least_bytes(overlap);
      for (std::size_t turn = 0; turn < kTries && least < best.placement.arena_bytes; ++turn) {
        const std::size_t estimate = least + (best.placement.arena_bytes - least) * turn / kTries;
        const BandChooser::Choice choice = chooser_.cheapest_within(estimate, overlap);
        if (!tried.insert(choice.chains).second) continue;
        Schedule trial = pack(choice, 0);
        if (trial.placement.arena_bytes < best.placement.arena_bytes) best = std::move(trial);
      }
    }
    return best;
  }

  // From the budget downwards, until a choice fits.
  std::optional<Schedule> fastest_within(std::size_t bytes) {
    std::optional<Schedule> best;
    std::uint64_t best_cost = UINT64_MAX;
    for (const Overlap overlap : kOverlaps) {
      const std::size_t least = chooser_.least_bytes(overlap);
      std::vector<Banding> last;
      for (std::size_t turn = 0; turn <= kTries && least <= bytes; ++turn) {
        const std::size_t estimate = bytes - (bytes - least) * turn * turn / (kTries * kTries);
        const BandChooser::Choice choice = chooser_.cheapest_within(estimate, overlap);
        if (choice.cost >= best_cost) break;
        if (std::exchange(last, choice.chains) == choice.chains) continue;
        if (Schedule trial = pack(choice, bytes); trial.placement.arena_bytes <= bytes) {
          best = std::move(trial);
          best_cost = choice.cost;
        }
      }
    }
    return best;
  }

  // The cheapest choice that is estimated to fit, if it reads few constants again.
  std::optional<Schedule> keep_in_cache(const Schedule& whole, std::size_t bytes) const {
    if (chooser_.least_bytes(Overlap::kInputsOnly) > bytes) return std::nullopt;
    Schedule banded = pack(chooser_.cheapest_within(bytes, Overlap::kInputsOnly), 0);
    const bool pays = constant_bytes_read(banded.program) <=
                          constant_bytes_read(whole.program) + whole.placement.arena_bytes &&
                      2 * banded.placement.arena_bytes <= whole.placement.arena_bytes;
    return pays ? std::optional(std::move(banded)) : std::nullopt;
  }

 private:
  static std::uint64_t constant_bytes_read(const Program& program) {
    std::uint64_t bytes = 0;
    for (const Step& step : program.steps)
      step.for_each_input([&](const Access& input) {
        bytes += program.buffers[input.buffer].constant ? input.bytes : 0;
      });
    return bytes;
  }

  Schedule pack(const BandChooser::Choice& choice, std::size_t enough_bytes) const {
    Program program = chooser_.apply(choice);
    Placement placement = place(program, target_, enough_bytes);
    return {std::move(program), std::move(placement)};
  }

  BandChooser chooser_;
  const Target& target_;
};

// All of `ram_bytes` but the arena.
std::size_t fixed_bytes(const Program& program, const Placement& placement, const Target& target) {
  std::size_t bytes = placement.state_bytes + Runner::size_bytes(target.pointer_bytes);
  if (placement.external_bytes == 0) return bytes;
  for (const ProgramPort& port : program.outputs)
    bytes +=
        program.buffers[port.data.buffer].home == Buffer::Home::kExternal ? port.data.bytes : 0;
  return bytes + (program.inputs.size() + program.outputs.size()) *
                     Binding::size_bytes(target.pointer_bytes);
}

Schedule fit(Schedule whole, const Target& target, std::size_t budget, std::size_t word_bytes) {
  const std::size_t fixed = fixed_bytes(whole.program, whole.placement, target);
  const bool wants_least = budget == MemoryOptions::kLeastRam;
  if (!wants_least && whole.placement.arena_bytes + fixed <= budget) return whole;
  Trials trials(whole.program, target, word_bytes);
  Schedule smallest = trials.smallest(whole);
  const Placement& least = smallest.placement;
  require(least.arena_bytes + fixed <= budget,
          "it does not fit in {} bytes of RAM. The least is {}{}", budget,
          least.arena_bytes + fixed,
          least.fullest_step.empty()
              ? ""
              : fmt::format(": {} bytes are live at '{}'", least.live_bytes, least.fullest_step));
  if (wants_least) return smallest;
  return trials.fastest_within((budget - fixed) / kAlignment * kAlignment)
      .value_or(std::move(smallest));
}

}  // namespace

Schedule schedule(Program program, const Target& target, const MemoryOptions& options,
                  bool for_shaders) {
  const std::size_t word_bytes = for_shaders ? 4 : 1;
  make_external(program, options);
  make_views(program, word_bytes);
  order_steps(program);
  Placement placement = place(program, target);
  // The live bytes may be out of reach, and aiming at them then misleads the search.
  if (const std::size_t near = placement.live_bytes * 51 / 50 / kAlignment * kAlignment;
      !options.ram_bytes && near > placement.live_bytes && placement.arena_bytes > near) {
    if (Placement other = place(program, target, near); other.arena_bytes < placement.arena_bytes)
      placement = std::move(other);
  }
  Schedule result{std::move(program), std::move(placement)};
  if (options.ram_bytes) result = fit(std::move(result), target, *options.ram_bytes, word_bytes);
  if (const std::size_t cache_bytes = cache_bytes_for(result.program.threads);
      !options.ram_bytes && target.has_simd && !for_shaders &&
      result.placement.arena_bytes > 2 * cache_bytes) {
    if (auto banded = Trials(result.program, target, word_bytes).keep_in_cache(result, cache_bytes))
      result = std::move(*banded);
  }
  require(result.placement.arena_bytes <= kMaxRegionBytes,
          "it needs {} bytes of RAM, and a plan can address 2 GiB", result.placement.arena_bytes);
  return result;
}

}  // namespace ingot
