// Replaces copies with views, and implements `keep_inputs`. A view is a buffer that is stored
// inside another one. A copy of contiguous bytes is needless if its destination can be a view of
// its source, as for a slice, or its source a view of its destination, as for a concatenation.
//
// In this example, a (32 bytes) and b (48 bytes) are concatenated into c, and s is a slice of c:
//
//   before                   view             after
//   conv1 writes a                            conv1 writes c[0, 32)
//   conv2 writes b                            conv2 writes c[32, 80)
//   copy a to c[0, 32)       a is c[0, 32)
//   copy b to c[32, 80)      b is c[32, 80)
//   copy c[16, 48) to s      s is c[16, 48)
//   matmul reads s                            matmul reads c[16, 48)
//
// Six steps on four buffers become three steps on one buffer of 80 bytes.
#include <ingot/kernels.h>

#include "compiler/memory/rewrites.h"
#include "kernels/copy/copy_generated.h"

namespace ingot {
namespace {

// Returns whether `step` copies one contiguous range of bytes to another, without reordering them.
bool is_plain_copy(const Step& step) {
  if (step.kernel != &kernels::copy) return false;
  const auto& axes = *flatbuffers::GetRoot<fb::Copy>(step.params.data())->axes();
  return axes.size() == 1 && (axes[0]->count() == 1 || (axes[0]->a() == 1 && axes[0]->b() == 1));
}

class Viewer {
 public:
  Viewer(const Program& program, std::size_t word_bytes)
      : program_(program),
        word_bytes_(word_bytes),
        aliases_(program.buffers.size()),
        written_bytes_(program.buffers.size()),
        held_(program.buffers.size()) {
    for (const Step& step : program.steps) written_bytes_[step.output.buffer] += step.output.bytes;
    for (const ProgramPort& port : program.inputs) held_[port.data.buffer].input = true;
    for (const ProgramPort& port : program.outputs) held_[port.data.buffer].output = true;
  }

  const Aliases& aliases() const { return aliases_; }

  // Tries to make the source and the destination of a copy share their memory. Returns true if that
  // succeeds, and the copy step can then be dropped.
  bool absorb(Access from, const Access& to) {
    from = aliases_.resolve(from);
    // Keep the copy if some bytes of the destination buffer are written twice, as padding does.
    // Also keep a copy to or from the state, because a state's value does not last for the whole
    // run, and likewise for a value that a repeat carries.
    const Buffer& target = program_.buffers[to.buffer];
    const auto changes = [](const Buffer& buffer) {
      return buffer.home == Buffer::Home::kState || buffer.is_carried;
    };
    if (written_bytes_[to.buffer] != target.bytes || changes(target) ||
        changes(program_.buffers[from.buffer]))
      return false;
    const bool keeps_words = to.offset % word_bytes_ == 0 && to.bytes % word_bytes_ == 0;
    return move(to, from) || (keeps_words && move(from, to));
  }

 private:
  // Whether a buffer contains an input of the model, an output, or both.
  struct Ports {
    bool input = false;
    bool output = false;
  };

  // Tries to store the buffer of `guest` at `place`, and returns whether it did. `guest` must cover
  // a whole buffer in the arena. A model's input or output may move only to an aligned place in the
  // arena, and an input that must last may not share a buffer with an output.
  bool move(const Access& guest, const Access& place) {
    if (!program_.is_whole(guest) || !program_.buffers[guest.buffer].is_in_arena()) return false;
    if (const Ports moved = held_[guest.buffer]; moved.input || moved.output) {
      const Ports both{moved.input || held_[place.buffer].input,
                       moved.output || held_[place.buffer].output};
      if (place.offset % kAlignment != 0 || !program_.buffers[place.buffer].is_in_arena() ||
          (program_.keeps_inputs && both.input && both.output))
        return false;
      held_[place.buffer] = both;
    }
    aliases_.put(guest.buffer, place);
    return true;
  }

  const Program& program_;
  std::size_t word_bytes_;
  Aliases aliases_;
  std::vector<std::size_t> written_bytes_;
  std::vector<Ports> held_;
};

}  // namespace

void keep_inputs(Program& program) {
  program.keeps_inputs = true;
  std::vector<bool> is_input(program.buffers.size());
  for (const ProgramPort& port : program.inputs) is_input[port.data.buffer] = true;
  for (ProgramPort& port : program.outputs) {
    if (port.data.bytes == 0 || !is_input[port.data.buffer]) continue;
    const Access input = port.data;
    port.data = program.add_buffer({port.type.element, input.bytes});
    program.steps.push_back(copy_step(port.name, program, input, port.data));
  }
}

void make_views(Program& program, std::size_t word_bytes) {
  Viewer viewer(program, word_bytes);
  std::erase_if(program.steps, [&](const Step& step) {
    const std::optional<Access>& source = step.inputs[0];
    return source && is_plain_copy(step) && viewer.absorb(*source, step.output);
  });
  const auto resolve = [&](Access& access) { access = viewer.aliases().resolve(access); };
  for (Step& step : program.steps) {
    resolve(step.output);
    std::ranges::for_each(step.kept, resolve);
    for (std::optional<Access>& input : step.inputs) {
      if (input) resolve(*input);
    }
  }
  for (ProgramPort& port : program.inputs) resolve(port.data);
  for (ProgramPort& port : program.outputs) resolve(port.data);
}

}  // namespace ingot
