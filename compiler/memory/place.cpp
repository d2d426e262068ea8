#include "compiler/memory/place.h"

#include <algorithm>

#include "compiler/error.h"
#include "compiler/memory/lifetimes.h"
#include "kernels/common/tiling.h"

namespace ingot {
namespace {

// The buffers that do not start as zeros come first, so that the plan stores only those.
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

void place_arena(const Program& program, const Target& target, std::size_t enough_bytes,
                 Placement& placement) {
  Lifetimes lifetimes = find_lifetimes(program);
  placement.live_bytes = lifetimes.peak_bytes();
  if (!program.steps.empty()) {
    const auto steps = std::span(lifetimes.during).subspan(1, program.steps.size());
    placement.fullest_step =
        program.steps[static_cast<std::size_t>(std::ranges::max_element(steps) - steps.begin())]
            .name;
  }
  std::vector<Block> blocks;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < program.buffers.size(); ++i) {
    if (lifetimes.phases[i].empty()) continue;
    blocks.push_back({std::move(lifetimes.phases[i]),
                      std::max(kAlignment, target.alignment_for(program.buffers[i].bytes))});
    owners.push_back(i);
  }
  const Packed packed = pack_blocks(blocks, std::max(placement.live_bytes, enough_bytes));
  placement.arena_bytes = round_up(packed.bytes, kAlignment);
  for (std::size_t i = 0; i < owners.size(); ++i) placement.offsets[owners[i]] = packed.offsets[i];
  for (std::size_t i = 0; i < program.buffers.size(); ++i) {
    const Access outermost = lifetimes.aliases.resolve({i, 0, 0});
    placement.offsets[i] = placement.offsets[outermost.buffer] + outermost.offset;
  }
}

}  // namespace

Placement place(const Program& program, const Target& target, std::size_t enough_bytes) {
  Placement placement{std::vector<std::size_t>(program.buffers.size())};
  place_arena(program, target, enough_bytes, placement);
  place_state(program, placement);
  place_external(program, placement);
  return placement;
}

}  // namespace ingot
