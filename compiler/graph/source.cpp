// The part of `Graph` that remembers which values are tensors of the model.
#include "compiler/graph/graph.h"

namespace ingot {
namespace {

bool only_shifts_to_unsigned(Value value) {
  const auto* lookup = value->as<op::Lookup>();
  if (lookup == nullptr || value->element() != Type::kUint8) return false;
  for (std::size_t i = 0; i < lookup->table.size(); ++i) {
    if (lookup->table[i] != (i ^ 0x80)) return false;
  }
  return value->inputs[0]->element() == Type::kInt8;
}

// Makes it describe the value's input instead, if that holds the same elements.
bool step_back(Value value, Source& source) {
  if (value->as<op::View>() != nullptr) return value->element() == value->inputs[0]->element();
  if (only_shifts_to_unsigned(value)) return !std::exchange(source.is_shifted, true);
  const auto* transpose = value->as<op::Transpose>();
  if (transpose == nullptr || (!source.order.empty() && source.stored != value->shape()))
    return false;
  for (std::size_t& axis : source.order) axis = transpose->order[axis];
  if (source.order.empty()) source.order = transpose->order;
  source.stored = value->inputs[0]->shape();
  return true;
}

}  // namespace

void Graph::set_source(Value value, Source source) {
  mark_source(value, std::make_shared<const Source>(std::move(source)));
}

// What only moves the elements may yet cancel, so the values before it are marked too.
void Graph::mark_source(Value value, std::shared_ptr<const Source> source) {
  for (; !value->inputs.empty() && !notes_[value->id].source; value = value->inputs[0]) {
    notes_[value->id].source = source;
    Source earlier = *source;
    if (!step_back(value, earlier)) return;
    source = std::make_shared<const Source>(std::move(earlier));
  }
}

// A node that is being folded is not in the graph.
const Source* Graph::source_of(Value value) const {
  return value->id < notes_.size() ? notes_[value->id].source.get() : nullptr;
}

}  // namespace ingot
