// Fills the pools one after another. A pool takes the buffers with the most accesses for each byte,
// as long as they leave room at every moment of their lives, and the packer then gives them
// offsets.
//
// In this example, the fast pool has 64 bytes:
//
//   buffer    bytes   accesses   for each byte   moments   pool
//   scratch      16       1600             100         1   fast
//   b            48        960              20      2, 3   fast
//   a            32        320              10      1, 2   slow: with b, moment 2 would have 80
//   x            48         96               2      0, 1   fast
//
// Buffers that fit by this count may still not pack. Those that end beyond the pool are then left
// for the next pool, and the choice is tried again with some room to spare.
#include "compiler/memory/pools.h"

#include <ingot/plan.h>

#include <cctype>
#include <map>
#include <set>

#include "base/rounding.h"
#include "compiler/memory/lifetimes.h"
#include "compiler/memory/traffic.h"
#include "host/error.h"

namespace ingot {
namespace {

class PoolFiller {
 public:
  PoolFiller(const Program& program, const Target& target)
      : program_(program),
        target_(target),
        lifetimes_(find_lifetimes(program)),
        accesses_(program.buffers.size()) {
    for (std::size_t i = 0; const std::uint64_t count : estimate_accesses(program))
      accesses_[lifetimes_.aliases.resolve({i++, 0, 0}).buffer] += static_cast<double>(count);
    for (std::size_t i = 0; i < program.buffers.size(); ++i) {
      if (!lifetimes_.phases[i].empty()) waiting_.push_back(i);
    }
    std::ranges::stable_sort(waiting_, std::greater(), [&](std::size_t i) {
      return accesses_[i] / static_cast<double>(size_of(i));
    });
  }

  Placement place(std::span<const RamPool> pools) {
    Placement placement = place_outside_arena(program_);
    placement.pool_of.resize(program_.buffers.size());
    placement.live_bytes = lifetimes_.peak_bytes();
    placement.fullest_step = find_fullest_step(program_, lifetimes_);
    for (std::size_t pool = 0; pool < pools.size(); ++pool) {
      placement.pools.push_back({pools[pool]});
      const Filling filling = pool + 1 < pools.size()
                                  ? fill(pools[pool].bytes / kAlignment * kAlignment)
                                  : pack(choose(SIZE_MAX), SIZE_MAX);
      for (const auto& [buffer, offset] : filling.offsets) {
        placement.pool_of[buffer] = pool;
        placement.offsets[buffer] = offset;
        placement.grow_pool(pool, offset + size_of(buffer));
      }
      std::erase_if(waiting_, [&](std::size_t i) { return filling.offsets.contains(i); });
    }
    for (std::size_t i = 0; i < program_.buffers.size(); ++i) {
      const Access host = lifetimes_.aliases.resolve({i, 0, 0});
      placement.pool_of[i] = placement.pool_of[host.buffer];
      placement.offsets[i] = placement.offsets[host.buffer] + host.offset;
    }
    return placement;
  }

 private:
  struct Selection {
    std::vector<std::size_t> buffers;
    std::size_t peak_bytes = 0;
  };
  struct Filling {
    std::map<std::size_t, std::size_t> offsets;  // For each buffer in the pool.
    double accesses = 0;
  };

  std::size_t size_of(std::size_t buffer) const {
    return std::ranges::max(lifetimes_.phases[buffer], {}, &Phase::end).end;
  }

  // Returns the busiest of the waiting buffers that together never have over `bytes` live.
  Selection choose(std::size_t bytes) const {
    Selection chosen;
    std::vector<std::size_t> live(lifetimes_.during.size());
    const auto during = [&](const Phase& phase) {
      return std::span(live).subspan(phase.first, phase.last + 1 - phase.first);
    };
    const auto has_room = [&](const Phase& phase) {
      return phase.end <= bytes &&
             std::ranges::max(during(phase)) + phase.end - phase.begin <= bytes;
    };
    for (const std::size_t buffer : waiting_) {
      if (!std::ranges::all_of(lifetimes_.phases[buffer], has_room)) continue;
      chosen.buffers.push_back(buffer);
      for (const Phase& phase : lifetimes_.phases[buffer]) {
        for (std::size_t& total : during(phase)) total += phase.end - phase.begin;
      }
    }
    chosen.peak_bytes = std::ranges::max(live);
    return chosen;
  }

  // Packs the chosen buffers, and returns those that end within `bytes`.
  Filling pack(const Selection& chosen, std::size_t bytes) const {
    std::vector<Block> blocks;
    blocks.reserve(chosen.buffers.size());
    for (const std::size_t buffer : chosen.buffers) {
      blocks.push_back(
          {lifetimes_.phases[buffer],
           std::max(kAlignment, target_.alignment_for(program_.buffers[buffer].bytes))});
    }
    const Packed packed =
        pack_blocks(blocks, bytes != SIZE_MAX ? bytes : round_up(chosen.peak_bytes, kAlignment));
    Filling filling;
    for (std::size_t i = 0; const std::size_t buffer : chosen.buffers) {
      const std::size_t offset = packed.offsets[i++];
      if (offset + size_of(buffer) > bytes) continue;
      filling.offsets[buffer] = offset;
      filling.accesses += accesses_[buffer];
    }
    return filling;
  }

  Filling fill(std::size_t bytes) const {
    Filling best;
    for (const std::size_t spare : {std::size_t{0}, bytes / 16, bytes / 4}) {
      const Selection chosen = choose(bytes - spare);
      Filling filling = pack(chosen, bytes);
      const bool has_all = filling.offsets.size() == chosen.buffers.size();
      if (spare == 0 || filling.accesses > best.accesses) best = std::move(filling);
      if (has_all) break;
    }
    return best;
  }

  const Program& program_;
  const Target& target_;
  Lifetimes lifetimes_;
  // For each buffer, with those of the buffers that are stored inside it.
  std::vector<double> accesses_;
  std::vector<std::size_t> waiting_;  // The buffers that have no pool yet, the busiest first.
};

// A pool's name becomes a part of macros and of linker sections.
bool is_pool_name(const std::string& name) {
  return !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
         std::ranges::all_of(name,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

}  // namespace

void check_pools(const MemoryOptions& options, bool for_shaders) {
  require(!options.prefetches || !options.pools.empty(),
          "--prefetch copies weights into a pool, so give --pool NAME=SIZE too");
  require(options.pools.empty() || !for_shaders,
          "--pool cannot go with --vulkan, which keeps the arena in the GPU's memory");
  require(options.pools.size() <= kMostPools, "a plan can have at most {} pools", kMostPools);
  std::set<std::string> names;
  for (const RamPool& pool : options.pools) {
    require(is_pool_name(pool.name),
            "'{}' cannot name a pool: give a letter, and then letters, digits or underscores",
            pool.name);
    std::string lower = pool.name;
    std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
    require(names.insert(lower).second, "--pool names '{}' twice", pool.name);
  }
}

Placement place_in_pools(const Program& program, const Target& target,
                         std::span<const RamPool> pools) {
  return PoolFiller(program, target).place(pools);
}

Placement move_to_pool(Placement whole, std::span<const RamPool> pools, std::size_t chosen) {
  for (const RamPool& bank : pools) whole.pools.push_back({bank});
  whole.pools[chosen].bytes = whole.arena_bytes;
  whole.pool_of.assign(whole.offsets.size(), chosen);
  return whole;
}

double estimate_delay(const Program& program, const Placement& placement) {
  double delay = 0;
  const std::vector<std::uint64_t> accesses = estimate_accesses(program);
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    if (program.buffers[i].is_in_arena())
      delay += static_cast<double>(accesses[i]) * static_cast<double>(placement.pool_of[i]);
  }
  return delay;
}

}  // namespace ingot
