// The scheduler's policy, which trades RAM against speed and against keeping the inputs intact.
//
// Without a budget, a run always keeps its inputs, and bands are used only where they are nearly
// free or keep a large layer in the cache. With a budget, the scheduler first prefers to keep the
// inputs, and then prefers speed.
//
// Suppose that a model for a microcontroller needs 200 bytes beside its arena, and these arenas:
//
//                          whole layers   smallest with bands
//   keeping the inputs     48000          36000
//   consuming the inputs   40000          24000
//
//   option        schedule
//   none          keeps the inputs, with bands that aim at 40000 and add at most 2% of instructions
//   --ram 50200   keeps the inputs, with whole layers
//   --ram 42200   keeps the inputs, with bands, although consuming them would need no bands
//   --ram 30200   consumes the inputs, with the cheapest bands that fit in 30000
//   --ram min     consumes the inputs, in an arena of 24000
//   --ram 20200   is refused: the least is 24200
//
// Pools are a budget too, with the same preferences. pool_trials.cpp weighs their speeds.
#include "compiler/memory/schedule.h"

#include <ingot/runner.h>

#include "base/rounding.h"
#include "compiler/memory/external.h"
#include "compiler/memory/lifetimes.h"
#include "compiler/memory/pool_trials.h"
#include "compiler/memory/pools.h"
#include "compiler/memory/prefetch.h"
#include "compiler/memory/rewrites.h"
#include "compiler/memory/trials.h"
#include "host/error.h"

namespace ingot {
namespace {

std::size_t input_bytes_in_arena(const Program& program) {
  std::size_t bytes = 0;
  for (const ProgramPort& port : program.inputs)
    bytes += program.buffers[port.data.buffer].is_in_arena() ? port.data.bytes : 0;
  return bytes;
}

// Returns the RAM that a plan needs beside its arena: the state and the runner, and if any port is
// external, also the external outputs and the bindings.
std::size_t fixed_bytes(const Program& program, const Placement& placement, const Target& target) {
  std::size_t bytes = placement.state_bytes + Runner::size_bytes(target.pointer_bytes);
  if (placement.external_bytes == 0) return bytes;
  for (const ProgramPort& port : program.outputs)
    bytes +=
        program.buffers[port.data.buffer].home == Buffer::Home::kExternal ? port.data.bytes : 0;
  return bytes + (program.inputs.size() + program.outputs.size()) *
                     Binding::size_bytes(target.pointer_bytes);
}

// Returns a low estimate of the number of instructions that each thread executes in one run.
std::uint64_t least_instructions(const Program& program, const Target& target) {
  std::uint64_t work = 0;
  for (const Step& step : program.steps) work += step.footprint.work.value();
  return work / target.products_per_instruction / program.threads;
}

// Returns the peak of live bytes that `program` would have if a run could overwrite its inputs.
// `program` is left as it was.
std::size_t peak_if_consuming(Program& program) {
  const bool keeps_inputs = std::exchange(program.keeps_inputs, false);
  const std::size_t bytes = find_lifetimes(program).peak_bytes();
  program.keeps_inputs = keeps_inputs;
  return round_up(bytes, kAlignment);
}

class Scheduler {
 public:
  Scheduler(const Target& target, bool for_shaders)
      : target_(target), for_shaders_(for_shaders), word_bytes_(for_shaders ? 4 : 1) {}

  Schedule by_default(Program program) const {
    keep_inputs(program);
    Schedule whole = arrange(std::move(program));
    // An arena as small as the peak of live bytes may be impossible, and aiming at that size then
    // misleads the packer's search. So if the packer missed by over 2%, try again with a goal that
    // is 2% higher.
    const std::size_t live = whole.placement.live_bytes;
    if (const std::size_t near = live * 51 / 50 / kAlignment * kAlignment;
        near > live && whole.placement.arena_bytes > near) {
      Placement other = place(whole.program, target_, near);
      if (other.arena_bytes < whole.placement.arena_bytes) whole.placement = std::move(other);
    }
    if (for_shaders_) return whole;
    std::optional<Schedule> cached = keep_in_cache(whole);
    const std::size_t goal =
        cached ? target_.cache_bytes_for(whole.program.threads) : peak_if_consuming(whole.program);
    Schedule& fastest = cached ? *cached : whole;
    return win_back_inputs(whole, fastest, goal).value_or(std::move(fastest));
  }

  // Returns the fastest schedule that fits in `budget` bytes of RAM, or the smallest for kLeastRam.
  // A schedule that keeps its inputs intact is preferred, even to a faster one that overwrites
  // them. Throws if no schedule fits.
  Schedule within(const Program& program, std::size_t budget) const {
    const Schedule consuming = arrange(program);
    const std::size_t fixed = fixed_bytes(consuming.program, consuming.placement, target_);
    if (budget != MemoryOptions::kLeastRam && budget >= fixed) {
      const std::size_t room = (budget - fixed) / kAlignment * kAlignment;
      if (std::optional<Schedule> keeping = keeping_within(program, room))
        return std::move(*keeping);
      if (std::optional<Schedule> fastest = fit(consuming, room)) return std::move(*fastest);
    }
    Schedule smallest = Trials(consuming, target_, word_bytes_).smallest();
    const Placement& least = smallest.placement;
    require(least.arena_bytes + fixed <= budget,
            "it does not fit in {} bytes of RAM. The least is {}{}", budget,
            least.arena_bytes + fixed,
            least.fullest_step.empty()
                ? ""
                : fmt::format(": {} bytes are live at '{}'", least.live_bytes, least.fullest_step));
    std::optional<Schedule> keeping = keeping_within(program, least.arena_bytes);
    return std::move(keeping).value_or(std::move(smallest));
  }

  // Returns the fastest schedule that fits in the pools of `options` and in its budget, if it has
  // one. As in `within`, the inputs are consumed only if they must be. Throws if no schedule fits.
  Schedule in_pools(const Program& program, const MemoryOptions& options) const {
    const std::size_t fixed = fixed_bytes(program, place_outside_arena(program), target_) +
                              options.pools.size() * Binding::size_bytes(target_.pointer_bytes);
    const bool wants_least = options.ram_bytes == MemoryOptions::kLeastRam;
    std::optional<std::size_t> room = options.ram_bytes;
    if (room && !wants_least) *room -= std::min(*room, fixed);
    PoolTrials trials(target_, options.pools, room);
    // An arena that is not divided has the smallest sum, if one pool holds it.
    if (wants_least) trials.try_placed(within(program, MemoryOptions::kLeastRam));
    for (const bool keeps_inputs : {true, false}) {
      if (trials.has_fit() && (wants_least || !keeps_inputs)) break;
      Program own = program;
      if (keeps_inputs) keep_inputs(own);
      const Schedule whole = arrange(std::move(own));
      trials.try_bands(whole, input_bytes_in_arena(whole.program));
      if (!room || trials.has_fit()) continue;
      if (const std::optional<Schedule> fastest = fit(whole, *room)) trials.try_for_room(*fastest);
    }
    Schedule best = trials.take_best(fixed);
    if (options.prefetches)
      add_prefetches(best, wants_least ? best.placement.arena_bytes : room.value_or(SIZE_MAX));
    return best;
  }

 private:
  // Returns a schedule without bands: makes the views, orders the steps and places the buffers.
  Schedule arrange(Program program) const {
    make_views(program, word_bytes_);
    order_steps(program);
    Placement placement = place(program, target_);
    return {std::move(program), std::move(placement)};
  }

  std::optional<Schedule> fit(const Schedule& whole, std::size_t room) const {
    if (whole.placement.arena_bytes <= room) return whole;
    const Trials trials(whole, target_, word_bytes_);
    if (!trials.may_reach(room)) return std::nullopt;
    if (std::optional<Schedule> fastest = trials.fastest_within(room)) return fastest;
    Schedule smallest = trials.smallest();
    return smallest.placement.arena_bytes <= room ? std::optional(std::move(smallest))
                                                  : std::nullopt;
  }

  // Returns a schedule that keeps its inputs intact in an arena of at most `room` bytes. Returns
  // nothing if none is found, or if the arena has no inputs to keep.
  std::optional<Schedule> keeping_within(Program program, std::size_t room) const {
    const std::size_t inputs = input_bytes_in_arena(program);
    if (inputs == 0 || inputs > room) return std::nullopt;
    keep_inputs(program);
    return fit(arrange(std::move(program)), room);
  }

  // Returns a schedule whose bands keep the working set in the target's caches, provided that they
  // at least halve it. The working set is the arena without the inputs, which are read only once
  // and so need not stay in the caches.
  std::optional<Schedule> keep_in_cache(const Schedule& whole) const {
    const std::size_t cache = target_.cache_bytes_for(whole.program.threads);
    const std::size_t inputs = input_bytes_in_arena(whole.program);
    const std::size_t passing = whole.placement.arena_bytes - inputs;
    if (!target_.has_caches() || passing <= 2 * cache) return std::nullopt;
    std::optional<Schedule> banded =
        Trials(whole, target_, word_bytes_).keep_in_cache(cache + inputs);
    if (banded && 2 * (banded->placement.arena_bytes - inputs) > passing) banded.reset();
    return banded;
  }

  // Keeping the inputs intact costs RAM. This function tries to win that RAM back with bands, down
  // to an arena of `goal` bytes. The bands may add at most 2% to the instructions of `fastest`.
  // Returns nothing if they would shrink the arena of `fastest` by less than 1%.
  std::optional<Schedule> win_back_inputs(const Schedule& whole, const Schedule& fastest,
                                          std::size_t goal) const {
    const auto is_a_gain = [](std::size_t bytes, std::size_t before) {
      return bytes < before - before / 100;
    };
    if (!is_a_gain(goal, fastest.placement.live_bytes)) return std::nullopt;
    const std::uint64_t most_cost =
        fastest.band_cost + least_instructions(whole.program, target_) / 50;
    const Trials trials(whole, target_, word_bytes_, {most_cost, goal});
    // Allow a miss of 1/256 of the goal, because saving the last few bytes can double the number of
    // bands.
    std::optional<Schedule> banded = trials.fastest_within(goal, goal / 256);
    if (!banded) banded = trials.smallest();
    if (!is_a_gain(banded->placement.arena_bytes, fastest.placement.arena_bytes)) banded.reset();
    return banded;
  }

  const Target& target_;
  bool for_shaders_;
  std::size_t word_bytes_;
};

}  // namespace

Schedule schedule(Program program, const Target& target, const MemoryOptions& options,
                  bool for_shaders) {
  check_pools(options, for_shaders);
  make_external(program, options);
  const Scheduler scheduler(target, for_shaders);
  Schedule result = !options.pools.empty() ? scheduler.in_pools(program, options)
                    : options.ram_bytes    ? scheduler.within(program, *options.ram_bytes)
                                           : scheduler.by_default(std::move(program));
  require(result.placement.arena_bytes <= kMaxRegionBytes,
          "it needs {} bytes of RAM, and a plan can address 2 GiB", result.placement.arena_bytes);
  return result;
}

}  // namespace ingot
