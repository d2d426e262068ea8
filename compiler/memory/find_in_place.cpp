// Finds the steps that can run in place, by writing their output over one of their inputs. The
// kernel must allow it, the input must be as large as the output, and no later step may read the
// input.
//
// In this example every tensor has 64 bytes:
//
//   step             in place?
//   a = conv(x)      no: a convolution cannot write over its input
//   b = relu(a)      yes: b goes over a
//   c = conv(b)      no
//   d = sigmoid(c)   no: the next step still reads c
//   e = mul(c, d)    yes: e goes over c, the first input that qualifies
//
// The five results then need three buffers, or 192 bytes instead of 320, before any packing.
#include "compiler/memory/rewrites.h"
#include "host/byte_map.h"

namespace ingot {
namespace {

// Returns, for each buffer in the arena, the index of the last step that reads each of its bytes.
// Bytes that must outlast the run get SIZE_MAX.
std::vector<ByteMap<std::size_t>> find_last_reads(const Program& program) {
  std::vector<ByteMap<std::size_t>> last(program.buffers.size());
  const auto note = [&](const Access& access, std::size_t step) {
    if (program.buffers[access.buffer].is_in_arena())
      last[access.buffer].assign(access.offset, access.end(), step);
  };
  for (std::size_t i = 0; i < program.steps.size(); ++i)
    program.steps[i].for_each_input([&](const Access& input) { note(input, i); });
  program.for_each_lasting([&](const Access& data) { note(data, SIZE_MAX); });
  return last;
}

// Returns whether `step` can write its output over `bytes`. The sizes must be equal. Every input
// that overlaps `bytes` must match them exactly, and be one on which the kernel can run in place.
bool may_overwrite(const Step& step, const Access& bytes) {
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    const std::optional<Access>& input = step.inputs[i];
    if (input && input->buffer == bytes.buffer && input->offset < bytes.end() &&
        bytes.offset < input->end() &&
        (*input != bytes || !step.footprint.inputs.at(i).may_be_output))
      return false;
  }
  return bytes.bytes == step.output.bytes && std::ranges::count(step.kept, bytes) == 0;
}

}  // namespace

Aliases find_in_place(const Program& program, InPlace policy) {
  Aliases aliases(program.buffers.size());
  if (policy == InPlace::kNever) return aliases;
  std::vector<ByteMap<std::size_t>> last_reads = find_last_reads(program);
  // Tries to store the whole buffer `guest` at `place`. A buffer starts at a multiple of kAlignment
  // and is padded to one, so `place` must be aligned and must have room for that padding.
  const auto move = [&](const Access& guest, const Access& place) {
    const bool fits = program.is_whole(guest) && guest.buffer != place.buffer &&
                      place.offset % kAlignment == 0 &&
                      (program.is_whole(place) ||
                       (policy == InPlace::kAlsoParts && place.bytes % kAlignment == 0));
    if (fits) aliases.put(guest.buffer, place);
    return fits;
  };
  for (std::size_t i = 0; i < program.steps.size(); ++i) {
    const Step& step = program.steps[i];
    const Buffer& output = program.buffers[step.output.buffer];
    bool is_settled = step.is_band || !output.is_in_arena() || output.is_carried;
    step.for_each_input([&](const Access& input) {
      if (is_settled || !program.buffers[input.buffer].is_in_arena() || !may_overwrite(step, input))
        return;
      bool is_last = true;
      last_reads[input.buffer].visit(
          input.offset, input.end(),
          [&](auto, auto, std::size_t reader) { is_last = is_last && reader == i; });
      const Access source = aliases.resolve(input);
      // First try to put the output over the input. An output that is part of a concatenation
      // cannot move, so then try to have the input computed where the output belongs.
      is_settled = is_last && (move(step.output, source) || move(source, step.output));
    });
  }
  return aliases;
}

}  // namespace ingot
