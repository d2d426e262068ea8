// The part of `Graph` that remembers which values are tensors of the model.
#include "compiler/ir/graph.h"

namespace ingot {

void Graph::set_source(Value value, Source source) {
  mark_source(value, std::make_shared<const Source>(std::move(source)));
}

// What only moves the elements may yet cancel, so the values before it are marked too.
void Graph::mark_source(Value value, std::shared_ptr<const Source> source) {
  for (; !value->inputs.empty() && !notes_[value->id].source; value = value->inputs[0]) {
    notes_[value->id].source = source;
    Source earlier = *source;
    if (!value->op->trace_source(*value, earlier)) return;
    source = std::make_shared<const Source>(std::move(earlier));
  }
}

// A node that is being folded is not in the graph.
const Source* Graph::source_of(Value value) const {
  return value->id < notes_.size() ? notes_[value->id].source.get() : nullptr;
}

}  // namespace ingot
