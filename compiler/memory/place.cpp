#include "compiler/memory/place.h"

#include <algorithm>

#include "compiler/error.h"
#include "compiler/memory/pack.h"
#include "kernels/common/tiling.h"

namespace ingot {
namespace {

// Moment 0 is before the first step, moment i + 1 is step i, and one more follows the last step.
std::vector<std::size_t> find_last_uses(const Program& program) {
  std::vector<std::size_t> last(program.buffers.size());
  for (std::size_t moment = 1; const Step& step : program.steps) {
    for (const std::optional<Access>& input : step.inputs) {
      if (input) last[input->buffer] = moment;
    }
    if (step.scratch) last[step.scratch->buffer] = moment;
    last[step.output.buffer] = moment++;
  }
  for (const ProgramPort& port : program.outputs) last[port.data.buffer] = program.steps.size() + 1;
  return last;
}

// Whether the step may write its whole output over this buffer, which it reads for the last time.
bool can_overwrite(const Program& program, const Step& step, std::size_t buffer) {
  if (program.buffers[buffer].constant || program.buffers[step.output.buffer].is_state ||
      program.buffers[buffer].bytes != program.buffers[step.output.buffer].bytes)
    return false;
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    const std::optional<Access>& input = step.inputs[i];
    if (input && input->buffer == buffer &&
        (!step.footprint.inputs.at(i).may_be_output || input->offset != step.output.offset))
      return false;
  }
  return true;
}

// The buffers that do not start as zeros come first, so that the plan stores only those.
void place_state(const Program& program, Placement& placement) {
  for (const bool has_initial : {true, false}) {
    for (std::size_t i = 0; i < program.buffers.size(); ++i) {
      const Buffer& buffer = program.buffers[i];
      if (!buffer.is_state || buffer.initial.empty() == has_initial) continue;
      placement.offsets[i] = placement.state_bytes;
      if (has_initial) {
        placement.initial_state.resize(placement.state_bytes);
        std::ranges::copy(buffer.initial, std::back_inserter(placement.initial_state));
      }
      placement.state_bytes += round_up(buffer.bytes, kAlignment);
    }
  }
  require(placement.state_bytes <= kMaxRegionBytes,
          "it needs {} bytes of state, and a plan can address 2 GiB", placement.state_bytes);
}

}  // namespace

Placement place(const Program& program, const Target& target) {
  const std::vector<std::size_t> last_use = find_last_uses(program);
  std::vector<Block> blocks;
  std::vector<std::optional<std::size_t>> block_of(program.buffers.size());
  const auto begin_life = [&](std::size_t buffer, std::size_t moment) {
    if (block_of[buffer] || program.buffers[buffer].is_state) return;
    const std::size_t bytes = program.buffers[buffer].bytes;
    block_of[buffer] = blocks.size();
    blocks.push_back({round_up(bytes, kAlignment),
                      std::max(kAlignment, target.alignment_for(bytes)), moment, last_use[buffer]});
  };

  for (const ProgramPort& port : program.inputs) begin_life(port.data.buffer, 0);
  for (std::size_t moment = 1; const Step& step : program.steps) {
    const std::size_t output = step.output.buffer;
    for (const std::optional<Access>& input : step.inputs) {
      if (!input || block_of[output] || last_use[input->buffer] != moment ||
          !can_overwrite(program, step, input->buffer))
        continue;
      if (const std::optional<std::size_t> block = block_of[input->buffer]) {
        block_of[output] = block;
        blocks[*block].last = last_use[output];
      }
    }
    begin_life(output, moment);
    if (step.scratch) begin_life(step.scratch->buffer, moment);
    ++moment;
  }

  const Packed packed = pack_blocks(blocks);
  require(packed.bytes <= kMaxRegionBytes, "it needs {} bytes of RAM, and a plan can address 2 GiB",
          packed.bytes);
  Placement placement{.arena_bytes = packed.bytes};
  for (const std::optional<std::size_t>& block : block_of)
    placement.offsets.push_back(block ? packed.offsets[*block] : 0);
  place_state(program, placement);
  return placement;
}

}  // namespace ingot
