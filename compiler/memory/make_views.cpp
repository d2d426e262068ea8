#include <ingot/kernels.h>

#include "compiler/memory/rewrites.h"
#include "kernels/copy/copy_generated.h"

namespace ingot {
namespace {

// Whether it moves one stretch of bytes to another, in order.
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

  // True if the copy is now needless.
  bool absorb(Access from, const Access& to) {
    from = aliases_.resolve(from);
    // Padding writes some bytes twice, and state is not there for the whole run.
    const Buffer& target = program_.buffers[to.buffer];
    if (written_bytes_[to.buffer] != target.bytes || target.home == Buffer::Home::kState ||
        program_.buffers[from.buffer].home == Buffer::Home::kState)
      return false;
    const bool keeps_words = to.offset % word_bytes_ == 0 && to.bytes % word_bytes_ == 0;
    return move(to, from) || (keeps_words && move(from, to));
  }

 private:
  // The kinds of port that lie in a buffer.
  struct Ports {
    bool input = false;
    bool output = false;
  };

  // Puts the buffer that `guest` is all of at `place`. Inputs and outputs stay aligned in the
  // arena.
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
    for (std::optional<Access>& input : step.inputs) {
      if (input) resolve(*input);
    }
  }
  for (ProgramPort& port : program.inputs) resolve(port.data);
  for (ProgramPort& port : program.outputs) resolve(port.data);
}

}  // namespace ingot
