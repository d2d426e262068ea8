// Decides for each state tensor whether it can be updated in place, and inserts copies otherwise.
#include "compiler/program/state.h"

#include <algorithm>

namespace ingot {
namespace {

// If `value` refers to an old state, copies that state to the arena at the start of the run and
// points `value` at the copy. The state updates then cannot overwrite it.
void copy_out_of_state(Program& program, const std::string& name, Access& value) {
  if (program.buffers[value.buffer].home != Buffer::Home::kState || value.bytes == 0) return;
  const Access copy = program.add_buffer({program.buffers[value.buffer].type, value.bytes});
  program.steps.insert(program.steps.begin(), copy_step(name, program, value, copy));
  value = copy;
}

bool reads(const Step& step, std::size_t buffer) {
  return std::ranges::any_of(step.inputs, [&](const std::optional<Access>& input) {
    return input && input->buffer == buffer;
  });
}

// Returns whether `step` may write its output over the buffer `state`. The step must be unable to
// fail, and must either not read `state` or be able to run in place on it.
bool can_write_over(const Step& step, std::size_t state) {
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    const std::optional<Access>& input = step.inputs[i];
    if (input && input->buffer == state &&
        (!step.footprint.inputs.at(i).may_be_output || input->offset != step.output.offset))
      return false;
  }
  return !step.can_fail;
}

bool is_port(const Program& program, std::size_t buffer) {
  const auto holds = [&](const ProgramPort& port) { return port.data.buffer == buffer; };
  return std::ranges::any_of(program.inputs, holds) || std::ranges::any_of(program.outputs, holds);
}

void make_state(Buffer& buffer, std::size_t replaced) {
  buffer.home = Buffer::Home::kState;
  buffer.replaces = replaced;
}

void apply(Program& program, const StateUpdate& update, bool is_only_taker) {
  std::vector<Step>& steps = program.steps;
  const std::size_t state = update.state.buffer;
  const std::size_t next = update.next.buffer;
  const auto writes_next = [&](const Step& step) { return step.output.buffer == next; };
  const auto needs_old_state = [&](const Step& step) {
    return step.can_fail || reads(step, state);
  };

  const auto first = std::ranges::find_if(steps, writes_next);
  if (is_only_taker && first != steps.end() && !is_port(program, next) &&
      program.buffers[next].bytes == update.state.bytes && can_write_over(*first, state) &&
      std::none_of(first + 1, steps.end(), needs_old_state)) {
    return make_state(program.buffers[next], state);
  }
  const auto last = std::find_if(steps.rbegin(), steps.rend(), [&](const Step& step) {
    return writes_next(step) || needs_old_state(step);
  });
  const Access copy = program.add_buffer({program.buffers[state].type, update.state.bytes});
  make_state(program.buffers[copy.buffer], state);
  steps.insert(last.base(), copy_step(update.name, program, update.next, copy));
}

}  // namespace

void update_state(Program& program, std::vector<StateUpdate> updates) {
  std::erase_if(updates, [](const StateUpdate& update) {
    return update.next.buffer == update.state.buffer || update.state.bytes == 0;
  });
  for (ProgramPort& port : program.outputs) copy_out_of_state(program, port.name, port.data);
  for (StateUpdate& update : updates) copy_out_of_state(program, update.name, update.next);
  for (const StateUpdate& update : updates) {
    const auto shares_next = [&](const StateUpdate& other) {
      return other.next.buffer == update.next.buffer;
    };
    apply(program, update, std::ranges::count_if(updates, shares_next) == 1);
  }
}

}  // namespace ingot
