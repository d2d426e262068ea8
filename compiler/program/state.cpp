// Decides for each state tensor whether it can be updated in place, and inserts copies otherwise.
#include "compiler/program/state.h"

#include <algorithm>
#include "compiler/program/repeats.h"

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

// Moves the steps after `writer` that do not depend on it to before it, if one of them may end the
// run. Returns where the writer then is. A cache can then be updated in place although the indices
// of later caches are checked later.
std::vector<Step>::iterator put_off(Program& program, std::vector<Step>::iterator writer) {
  const auto end = program.steps.end();
  const auto is_fixed = [](const Step& step) { return step.role != Step::Role::kPlain; };
  if (!writer->is_vetted || std::none_of(writer, end, std::mem_fn(&Step::may_end_run)) ||
      std::any_of(writer, end, is_fixed))
    return writer;
  std::vector<bool> is_later(program.buffers.size());
  is_later[writer->output.buffer] = true;
  for (const Step& step : std::span(writer, end)) {
    // The updates of other states wait too, since they must follow the readers of the old values.
    if (program.buffers[step.output.buffer].replaces) is_later[step.output.buffer] = true;
    step.for_each_input([&](const Access& input) {
      if (is_later[input.buffer]) is_later[step.output.buffer] = true;
    });
  }
  return std::stable_partition(writer, end,
                               [&](const Step& step) { return !is_later[step.output.buffer]; });
}

// Returns the first place from `place` on that is outside every repeat.
std::vector<Step>::iterator outside_repeats(std::vector<Step>& steps,
                                            std::vector<Step>::iterator place) {
  const auto change = [](const Step& step) {
    return step.role == Step::Role::kBegin ? 1 : step.role == Step::Role::kEnd ? -1 : 0;
  };
  int depth = 0;
  for (auto step = steps.begin(); step != place; ++step) depth += change(*step);
  while (depth != 0) depth += change(*place++);
  return place;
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
    return step.may_end_run() || reads(step, state);
  };

  auto first = std::ranges::find_if(steps, writes_next);
  if (is_only_taker && first != steps.end() && !is_port(program, next) &&
      !program.buffers[next].is_carried && program.buffers[next].bytes == update.state.bytes &&
      can_write_over(*first, state) && !first->may_end_run()) {
    first = put_off(program, first);
    if (std::none_of(first + 1, steps.end(), needs_old_state))
      return make_state(program.buffers[next], state);
  }
  const auto last = std::find_if(steps.rbegin(), steps.rend(), [&](const Step& step) {
    return writes_next(step) || needs_old_state(step);
  });
  const Access copy = program.add_buffer({program.buffers[state].type, update.state.bytes});
  make_state(program.buffers[copy.buffer], state);
  steps.insert(outside_repeats(steps, last.base()),
               copy_step(update.name, program, update.next, copy));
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
