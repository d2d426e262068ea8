// ONNX's sequences of tensors. Their lengths are known at compile time, so they exist only during
// import, and every use of one is replaced by the tensors in it.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot::onnx {

// The operation of a node that stands for a sequence. Its inputs are the tensors. Being a value, a
// sequence passes through the turns of a loop like a tensor, but such a node cannot be lowered.
struct Sequence {
  enum class Form : std::uint8_t {
    kTensors,
    kJoined,  // The one input holds all the tensors, concatenated along axis 0.
    kAbsent,  // An optional value that has no element. One that has is just that element.
  };
  Form form = Form::kTensors;

  static constexpr std::string_view kName = "sequence";
  static bool has_valid_type(const Node& /*node*/) { return true; }
  static bool is_worth_folding(const Node& /*node*/) { return false; }
  bool operator==(const Sequence&) const = default;
};

inline Value sequence_of(Graph& graph, Values tensors,
                         Sequence::Form form = Sequence::Form::kTensors) {
  return graph.add(Sequence{form}, std::move(tensors), {});
}

inline bool is_sequence(Value x) { return x != nullptr && x->is<Sequence>(); }

}  // namespace ingot::onnx
