// Places a program's buffers in the three writable regions. The arena is packed by lifetimes. The
// state and the external buffers are each laid out one after another. Sizes are rounded up to 16.
//
// In this example, a run may overwrite its input x, and the output y is external:
//
//   buffer                         bytes   region     offset
//   input x                           40   arena         112   live together with a
//   a = conv(x)                      100   arena           0
//   b = relu(a)                      100   arena           0   in place over a
//   c = matmul(b)                     10   arena         112   reuses the bytes of x
//   y = softmax(c)                    10   external        0
//   state h, zero after a reset       20   state          16
//   state g, with initial values       8   state           0   initial values come first
//   the new value of h                20   state          16   replaces h
//
// So `arena_bytes` is 112 + 48 = 160, `state_bytes` is 16 + 32 = 48, and `external_bytes` is 16.
// `initial_state` has only the 8 bytes of g.
#include "compiler/memory/place.h"

#include <algorithm>

#include "base/rounding.h"
#include "compiler/memory/lifetimes.h"
#include "host/error.h"

namespace ingot {
namespace {

// Lays out the state. Buffers with initial values come first, so that the plan need not store the
// zeros of the others. A state's new value gets the offset of the buffer that it replaces.
void place_state(const Program& program, Placement& placement) {
  for (const bool has_initial : {true, false}) {
    for (std::size_t i = 0; i < program.buffers.size(); ++i) {
      const Buffer& buffer = program.buffers[i];
      if (buffer.home != Buffer::Home::kState || buffer.replaces ||
          buffer.initial.empty() == has_initial)
        continue;
      placement.offsets[i] = placement.state_bytes;
      if (has_initial) {
        placement.initial_state.resize(placement.state_bytes);
        std::ranges::copy(buffer.initial, std::back_inserter(placement.initial_state));
      }
      placement.state_bytes += round_up(buffer.bytes, kAlignment);
    }
  }
  for (std::size_t i = 0; i < program.buffers.size(); ++i) {
    if (const auto replaced = program.buffers[i].replaces)
      placement.offsets[i] = placement.offsets[*replaced];
  }
  require(placement.state_bytes <= kMaxRegionBytes,
          "it needs {} bytes of state, and a plan can address 2 GiB", placement.state_bytes);
}

void place_external(const Program& program, Placement& placement) {
  for (const auto* ports : {&program.inputs, &program.outputs}) {
    for (const ProgramPort& port : *ports) {
      if (program.buffers[port.data.buffer].home != Buffer::Home::kExternal) continue;
      placement.offsets[port.data.buffer] = placement.external_bytes;
      placement.external_bytes += round_up(port.data.bytes, kAlignment);
    }
  }
  require(placement.external_bytes <= kMaxRegionBytes,
          "its external inputs and outputs take {} bytes, and a plan can address 2 GiB",
          placement.external_bytes);
}

// Packs the arena's buffers, aiming at `goal` bytes. The result has an offset for every buffer of
// the program, which is zero for a buffer outside the arena.
Packed pack_arena(const Program& program, const Target& target, const Lifetimes& lifetimes,
                  std::size_t goal) {
  std::vector<Block> blocks;
  std::vector<std::size_t> block_of(program.buffers.size());
  for (std::size_t i = 0; i < program.buffers.size(); ++i) {
    if (lifetimes.phases[i].empty()) continue;
    block_of[i] = blocks.size();
    blocks.push_back({lifetimes.phases[i],
                      std::max(kAlignment, target.alignment_for(program.buffers[i].bytes))});
  }
  const Packed packed = pack_blocks(blocks, goal);
  Packed result{.bytes = round_up(packed.bytes, kAlignment)};
  for (std::size_t i = 0; i < program.buffers.size(); ++i) {
    const Access outermost = lifetimes.aliases.resolve({i, 0, 0});
    const bool is_packed = !lifetimes.phases[outermost.buffer].empty();
    result.offsets.push_back(
        is_packed ? packed.offsets[block_of[outermost.buffer]] + outermost.offset : 0);
  }
  return result;
}

Placement place_arena(const Program& program, const Target& target, std::size_t enough_bytes) {
  const Lifetimes lifetimes = find_lifetimes(program);
  const std::size_t goal = round_up(std::max(lifetimes.peak_bytes(), enough_bytes), kAlignment);
  Packed best = pack_arena(program, target, lifetimes, goal);
  if (best.bytes > goal && find_in_place(program, InPlace::kWholeBuffers) != lifetimes.aliases) {
    const Lifetimes looser = find_lifetimes(program, InPlace::kWholeBuffers);
    if (Packed other = pack_arena(program, target, looser, std::max(goal, looser.peak_bytes()));
        other.bytes < best.bytes)
      best = std::move(other);
  }
  return {.offsets = std::move(best.offsets),
          .arena_bytes = best.bytes,
          .live_bytes = lifetimes.peak_bytes(),
          .fullest_step = find_fullest_step(program, lifetimes)};
}

}  // namespace

std::size_t Placement::arena_offset(std::size_t buffer) const {
  std::size_t offset = offsets[buffer];
  for (std::size_t i = 0; !pools.empty() && i < pool_of[buffer]; ++i) offset += pools[i].bytes;
  return offset;
}

void Placement::grow_pool(std::size_t pool, std::size_t bytes) {
  const std::size_t added =
      std::max(round_up(bytes, kAlignment), pools[pool].bytes) - pools[pool].bytes;
  pools[pool].bytes += added;
  arena_bytes += added;
}

std::string find_fullest_step(const Program& program, const Lifetimes& lifetimes) {
  const auto steps = std::span(lifetimes.during).subspan(1, program.steps.size());
  if (steps.empty()) return {};
  return program.steps[static_cast<std::size_t>(std::ranges::max_element(steps) - steps.begin())]
      .name;
}

Placement place_outside_arena(const Program& program) {
  Placement placement{.offsets = std::vector<std::size_t>(program.buffers.size())};
  place_state(program, placement);
  place_external(program, placement);
  return placement;
}

Placement place(const Program& program, const Target& target, std::size_t enough_bytes) {
  Placement placement = place_arena(program, target, enough_bytes);
  place_state(program, placement);
  place_external(program, placement);
  return placement;
}

}  // namespace ingot
