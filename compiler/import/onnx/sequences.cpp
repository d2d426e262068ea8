// Imports ONNX's operators on sequences and optional values.
#include "compiler/import/onnx/sequences.h"

#include <algorithm>

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {
namespace {

using Form = Sequence::Form;

bool has_form(Value x, Form form) { return is_sequence(x) && x->as<Sequence>()->form == form; }

Values tensors_in(Value x) {
  require(!has_form(x, Form::kJoined), "the result of an embedding bag can only be concatenated");
  require(has_form(x, Form::kTensors), "its operand is not a sequence");
  return x->inputs;
}

Value not_a_sequence(Value x) {
  require(!is_sequence(x), "it reads a sequence where it needs a tensor");
  return x;
}

// Returns the place in `tensors` that the call's input `index` gives. A negative position counts
// from the end. `last` is the greatest position allowed, and is taken if the input is omitted.
Values::iterator place_in(Values& tensors, const Call& call, std::size_t index, std::int64_t last) {
  const std::int64_t given = call.optional(index) != nullptr ? call.whole_number(index) : last;
  const std::int64_t position = given < 0 ? given + std::ssize(tensors) : given;
  require(position >= 0 && position <= last, "position {} is outside its sequence of {} tensors",
          given, tensors.size());
  return tensors.begin() + position;
}

Outputs sequence_at(Call& call) {
  Values tensors = tensors_in(call[0]);
  if (not_a_sequence(call[1])->is_constant())
    return *place_in(tensors, call, 1, std::ssize(tensors) - 1);
  return gather(stack(tensors, 0), reshape(call[1], {}), 0);
}

Outputs sequence_insert(Call& call) {
  Values tensors = tensors_in(call[0]);
  tensors.insert(place_in(tensors, call, 2, std::ssize(tensors)), not_a_sequence(call[1]));
  return sequence_of(call.graph(), std::move(tensors));
}

Outputs sequence_erase(Call& call) {
  Values tensors = tensors_in(call[0]);
  tensors.erase(place_in(tensors, call, 1, std::ssize(tensors) - 1));
  return sequence_of(call.graph(), std::move(tensors));
}

Outputs split_to_sequence(Call& call) {
  const std::int64_t axis = call.integer("axis", 0);
  const std::int64_t extent = call[0]->shape()[resolve_axis(axis, call[0]->rank())];
  const bool drops_axis = !call.flag("keepdims", true) && call.optional(1) == nullptr;
  Shape sizes = call.optional(1) != nullptr ? call.constant(1).integers() : Shape{1};
  if (call.optional(1) == nullptr || call[1]->rank() == 0) {
    const std::int64_t each = sizes[0];
    require(each >= 1, "it splits into parts of {}", each);
    require(std::cmp_less_equal(extent / each, limits::kUnrolledNodes),
            "it makes more than {} parts", limits::kUnrolledNodes);
    sizes.assign(static_cast<std::size_t>(extent / each), each);
    if (extent % each != 0) sizes.push_back(extent % each);
  }
  Values parts = ingot::split(call[0], axis, sizes);
  for (Value& part : parts) part = drops_axis ? ingot::squeeze(part, {axis}) : part;
  return sequence_of(call.graph(), std::move(parts));
}

Outputs concat_from_sequence(Call& call) {
  const auto axis = call.get<std::int64_t>("axis");
  const bool is_new = call.flag("new_axis");
  if (has_form(call[0], Form::kJoined) && axis == 0 && !is_new) return call[0]->inputs[0];
  return is_new ? stack(tensors_in(call[0]), axis) : concat(tensors_in(call[0]), axis);
}

Outputs sequence_map(Call& call) {
  const Subgraph& body = call.subgraph("body");
  const std::size_t length = tensors_in(call[0]).size();
  std::vector<Values> mapped(body.outputs.size());
  for (std::size_t i = 0; i < length; ++i) {
    Values arguments = call.inputs();
    for (Value& argument : arguments) {
      if (!is_sequence(argument)) continue;
      require(has_form(argument, Form::kTensors) && argument->inputs.size() == length,
              "its sequences differ in length");
      argument = argument->inputs[i];
    }
    const Values results = call.run(body, arguments);
    for (std::size_t j = 0; j < mapped.size(); ++j) mapped[j].push_back(not_a_sequence(results[j]));
  }
  Values outputs;
  for (Values& tensors : mapped) outputs.push_back(sequence_of(call.graph(), std::move(tensors)));
  return outputs;
}

Outputs sequence_empty(Call& call) {
  call.ignore("dtype");
  return sequence_of(call.graph(), {});
}

Outputs sequence_length(Call& call) {
  return scalar(call.graph(), Type::kInt64, static_cast<double>(tensors_in(call[0]).size()));
}

Outputs make_optional(Call& call) {
  call.ignore("type");
  return call.optional(0) != nullptr ? call[0] : sequence_of(call.graph(), {}, Form::kAbsent);
}

bool has_element(const Call& call) {
  return call.optional(0) != nullptr && !has_form(call[0], Form::kAbsent);
}

Outputs optional_element(Call& call) {
  require(has_element(call), "its optional value has no element");
  return call[0];
}

constexpr Operator kSequenceOperators[] = {
    {"ConcatFromSequence", concat_from_sequence, "", true},
    {"Optional", make_optional, "", true},
    {"OptionalGetElement", optional_element, "", true},
    {"OptionalHasElement",
     [](Call& c) -> Outputs { return scalar(c.graph(), Type::kBool, has_element(c) ? 1 : 0); }, "",
     true},
    {"SequenceAt", sequence_at, "a constant position, or tensors of one shape", true},
    {"SequenceConstruct", [](Call& c) -> Outputs { return sequence_of(c.graph(), c.inputs()); }},
    {"SequenceEmpty", sequence_empty},
    {"SequenceErase", sequence_erase, "a constant position", true},
    {"SequenceInsert", sequence_insert, "a constant position", true},
    {"SequenceLength", sequence_length, "", true},
    {"SequenceMap", sequence_map, "", true},
    {"SplitToSequence", split_to_sequence, "constant sizes"},
};

}  // namespace

std::span<const Operator> sequence_operators() { return kSequenceOperators; }

}  // namespace ingot::onnx
