// The members of `Graph` that record which values correspond to tensors of the original model.
#include "compiler/ir/graph.h"

namespace ingot {

void Graph::set_source(Value value, Source source) {
  mark_source(value, std::make_shared<const Source>(std::move(source)));
}

// Marks `value`, and also its input if the node only rearranges elements, and so on backwards. A
// pass may later remove such a node, as when two transposes cancel, and the mark then survives.
void Graph::mark_source(Value value, std::shared_ptr<const Source> source) {
  for (; !value->inputs.empty() && !notes_[value->id].source; value = value->inputs[0]) {
    notes_[value->id].source = source;
    Source earlier = *source;
    if (!value->op->trace_source(*value, earlier)) return;
    source = std::make_shared<const Source>(std::move(earlier));
  }
}

// The bounds check is for a node that is being constant-folded, which is not in the graph.
const Source* Graph::source_of(Value value) const {
  return value->id < notes_.size() ? notes_[value->id].source.get() : nullptr;
}

}  // namespace ingot
