// Lowers each live node in order, then removes unread steps and adds the updates of state.
#include "compiler/program/lower.h"

#include <algorithm>

#include "compiler/program/lowering.h"
#include "compiler/program/repeats.h"
#include "compiler/program/state.h"

namespace ingot {
namespace {

// Removes the steps whose outputs nothing reads. They arise because a copy, such as one for a
// concatenation, reads a transpose's or a slice's input directly and so bypasses that node's step.
void remove_unread_steps(Program& program, const std::vector<StateUpdate>& updates) {
  std::vector<bool> is_read(program.buffers.size());
  for (const ProgramPort& port : program.outputs) is_read[port.data.buffer] = true;
  for (const StateUpdate& update : updates) is_read[update.next.buffer] = true;
  for (auto step = program.steps.rbegin(); step != program.steps.rend(); ++step) {
    const std::size_t output = step->output.buffer;
    if (step->is_check || program.buffers[output].is_carried) is_read[output] = true;
    if (is_read[output])
      step->for_each_input([&](const Access& input) { is_read[input.buffer] = true; });
  }
  std::erase_if(program.steps, [&](const Step& step) { return !is_read[step.output.buffer]; });
}

std::vector<ProgramPort> lower_ports(Lowering& lowering, const std::vector<GraphPort>& ports) {
  std::vector<ProgramPort> lowered;
  for (const GraphPort& port : ports) {
    require(port.value->rank() <= kMaxRank, "'{}' has {} axes; inputs and outputs may have {}",
            port.name, port.value->rank(), kMaxRank);
    lowered.push_back({port.name, port.alias, port.value->type, lowering.access(port.value),
                       port.labels, port.lengths, port.range});
  }
  return lowered;
}

}  // namespace

Program lower(const Graph& graph, const Target& target, const LowerOptions& options) {
  Lowering lowering(target, options);
  const Values nodes = graph.live_nodes();
  lower_nodes(lowering, graph, nodes);
  Program& program = lowering.program();
  program.inputs = lower_ports(lowering, graph.inputs());
  program.outputs = lower_ports(lowering, graph.outputs());
  std::vector<StateUpdate> updates;
  for (const GraphState& state : graph.states()) {
    if (!std::ranges::binary_search(nodes, state.value->id, {}, &Node::id)) continue;
    updates.push_back({state.name, lowering.access(state.value), lowering.access(state.next)});
    Buffer& buffer = program.buffers[updates.back().state.buffer];
    buffer.home = Buffer::Home::kState;
    buffer.initial = state.initial;
    buffer.key = state.key;
  }
  remove_unread_steps(program, updates);
  update_state(program, std::move(updates));
  return std::move(program);
}

}  // namespace ingot
