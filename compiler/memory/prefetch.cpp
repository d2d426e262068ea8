// A constant is copied one step before its first reader if there is room by then, so that a DMA
// controller can work while that step runs. Otherwise it is copied just before its first reader.
// The constants with the most loads for each byte choose their room first.
//
//   steps before        steps after
//   a = conv(x, w1)     p1 = copy(w1)     the first step has none before it to run beside
//   b = conv(a, w2)     p2 = copy(w2)
//   y = matmul(b, w3)   a = conv(x, p1)   runs while w2 arrives
//                       b = conv(a, p2)
//                       y = matmul(b, w3) w3 found no room
//
// No copy goes inside a loop or a branch. It comes before the outermost one, and lasts to its end.
#include "compiler/memory/prefetch.h"

#include <map>

#include "base/rounding.h"
#include "compiler/memory/lifetimes.h"
#include "compiler/memory/traffic.h"

namespace ingot {
namespace {

// A smaller constant saves less than a step costs to start.
constexpr std::size_t kLeastPrefetchBytes = 256;
// A Cortex-M's cache line. A hook that invalidates a destination's lines then loses nothing else.
constexpr std::size_t kPrefetchAlignment = 32;

// A constant, and the steps from `first` to `last` during which its copy must last.
struct Fetch {
  std::size_t constant;
  std::size_t first;
  std::size_t last;
};

// Returns a fetch for each constant that is worth one, the busiest first. A table of which a run
// reads only a small part is not.
std::vector<Fetch> list_fetches(const Program& program) {
  std::map<std::size_t, Fetch> uses;
  for (std::size_t first = 0, end = 0; first < program.steps.size(); first = end) {
    int depth = 0;
    do {
      const Step::Role role = program.steps[end++].role;
      depth += role == Step::Role::kBegin ? 1 : role == Step::Role::kEnd ? -1 : 0;
    } while (depth != 0);
    for (const Step& step : std::span(program.steps).subspan(first, end - first)) {
      step.for_each_input([&](const Access& input) {
        if (program.buffers[input.buffer].constant)
          uses.try_emplace(input.buffer, Fetch{input.buffer, first, 0}).first->second.last =
              end - 1;
      });
    }
  }
  const std::vector<std::uint64_t> accesses = estimate_accesses(program);
  std::vector<Fetch> fetches;
  for (const auto& [index, fetch] : uses) {
    const Buffer& buffer = program.buffers[index];
    const std::size_t size = element_bytes(buffer.type);
    if (buffer.bytes >= kLeastPrefetchBytes && buffer.bytes % size == 0 &&
        accesses[index] >= buffer.bytes / size / 2)
      fetches.push_back(fetch);
  }
  std::ranges::stable_sort(fetches, std::greater(), [&](const Fetch& fetch) {
    return static_cast<double>(accesses[fetch.constant]) /
           static_cast<double>(program.buffers[fetch.constant].bytes);
  });
  return fetches;
}

// The bytes of each pool that are in use, over time.
class Occupancy {
 public:
  explicit Occupancy(const Schedule& schedule) : taken_(schedule.placement.pools.size()) {
    const Placement& placement = schedule.placement;
    const Lifetimes lifetimes = find_lifetimes(schedule.program, InPlace::kNever);
    for (std::size_t i = 0; i < lifetimes.phases.size(); ++i) {
      const std::size_t offset = placement.offsets[i];
      for (const Phase& phase : lifetimes.phases[i])
        taken_[placement.pool_of[i]].push_back(
            {phase.first, phase.last, offset + phase.begin, offset + phase.end});
    }
    for (std::vector<Phase>& pool : taken_) std::ranges::sort(pool, {}, &Phase::begin);
  }

  // Takes the lowest `bytes` of `pool` that are free during `fetch`, and returns their offset.
  // Returns nothing if they would end beyond `limit`.
  std::optional<std::size_t> take(std::size_t pool, const Fetch& fetch, std::size_t bytes,
                                  std::size_t limit) {
    std::vector<Phase>& taken = taken_[pool];
    Phase own{fetch.first + 1, fetch.last + 1, 0, bytes};
    for (const Phase& other : taken) {
      if (other.begin >= own.end) break;
      if (other.first > own.last || other.last < own.first || other.end <= own.begin) continue;
      own.begin = round_up(other.end, kPrefetchAlignment);
      own.end = own.begin + bytes;
    }
    if (own.end > limit) return std::nullopt;
    taken.insert(std::ranges::upper_bound(taken, own.begin, {}, &Phase::begin), own);
    return own.begin;
  }

 private:
  std::vector<std::vector<Phase>> taken_;  // For each pool, sorted by address.
};

// A run that fails must not leave a transfer under way.
bool may_run_during_copy(const Step& step) {
  return step.role == Step::Role::kPlain && !step.can_fail;
}

// Adds a buffer for the copy of `fetch` in the fastest pool that has room, and returns it. Moves
// the start of `fetch` a step earlier if that pool has room then too.
std::optional<Access> reserve_copy(Schedule& schedule, Occupancy& occupancy, Fetch& fetch,
                                   std::size_t most_arena_bytes) {
  auto& [program, placement, band_cost] = schedule;
  const Buffer source = program.buffers[fetch.constant];
  const std::size_t bytes = round_up(source.bytes, kPrefetchAlignment);
  std::vector<Fetch> starts{fetch};
  if (fetch.first != 0 && may_run_during_copy(program.steps[fetch.first - 1]))
    starts.insert(starts.begin(), {fetch.constant, fetch.first - 1, fetch.last});
  for (std::size_t pool = 0; pool < placement.pools.size(); ++pool) {
    const auto& [bank, used] = placement.pools[pool];
    const std::size_t limit =
        used + std::min(bank.bytes - used, most_arena_bytes - placement.arena_bytes);
    for (const Fetch& start : starts) {
      const std::optional<std::size_t> offset = occupancy.take(pool, start, bytes, limit);
      if (!offset) continue;
      fetch = start;
      placement.grow_pool(pool, *offset + bytes);
      placement.offsets.push_back(*offset);
      placement.pool_of.push_back(pool);
      return program.add_buffer(
          {Type::kUint8, source.bytes, source.constant, Buffer::Home::kPrefetched});
    }
  }
  return std::nullopt;
}

}  // namespace

void add_prefetches(Schedule& schedule, std::size_t most_arena_bytes) {
  Program& program = schedule.program;
  Occupancy occupancy(schedule);
  // Only the last copy before a step overlaps it. So the copies there are sorted by when they are
  // needed, and then by size.
  std::multimap<std::array<std::size_t, 3>, Step> copies;
  for (Fetch fetch : list_fetches(program)) {
    const std::size_t needed = fetch.first;
    const std::optional<Access> copy = reserve_copy(schedule, occupancy, fetch, most_arena_bytes);
    if (!copy) continue;
    for (Step& step : std::span(program.steps).subspan(needed, fetch.last + 1 - needed)) {
      for (std::optional<Access>& input : step.inputs) {
        if (input && input->buffer == fetch.constant) input->buffer = copy->buffer;
      }
    }
    copies.emplace(
        std::array{fetch.first, needed, copy->bytes},
        copy_step(program.steps[needed].name, program, {fetch.constant, 0, copy->bytes}, *copy));
  }
  std::vector<Step> steps;
  auto next = copies.begin();
  for (std::size_t i = 0; i < program.steps.size(); ++i) {
    for (; next != copies.end() && next->first[0] == i; ++next) steps.push_back(next->second);
    steps.push_back(std::move(program.steps[i]));
  }
  program.steps = std::move(steps);
}

}  // namespace ingot
