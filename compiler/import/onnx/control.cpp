// Imports ONNX's If, Loop and Scan. A plan has no control flow, so the importer chooses the branch
// and unrolls the loop at compile time.
#include <algorithm>

#include "compiler/import/onnx/bags.h"
#include "compiler/import/onnx/operators.h"
#include "compiler/import/onnx/sequences.h"
#include "compiler/import/unroll.h"

namespace ingot::onnx {
namespace {

// Returns the value of the one-element tensor `x`. Throws with `complaint` if `x` is not a
// compile-time constant.
double known(Value x, std::string_view complaint) {
  if (!x->is_constant()) fail("{}; {}", complaint, advise_pinning(x));
  require(x->count() == 1, "its condition or count is {}, not one element", to_string(x->shape()));
  return x->tensor().numbers()[0];
}

// Stacks the values that one scan output took in the turns of a loop.
Value stack_turns(const Values& parts, std::int64_t axis) {
  require(!parts.empty(), "it never runs, so its outputs have no shape");
  require(std::ranges::none_of(parts, is_sequence), "one of its scan outputs is a sequence");
  return stack(parts, axis);
}

Outputs branch(Call& call) {
  const Subgraph& if_true = call.subgraph("then_branch");
  const Subgraph& if_false = call.subgraph("else_branch");
  return call.run(known(call[0], "its condition depends on the data") != 0 ? if_true : if_false,
                  {});
}

Outputs loop(Call& call) {
  const Subgraph& body = call.subgraph("body");
  const std::size_t carried = std::max<std::size_t>(call.node().inputs.size(), 2) - 2;
  require(body.inputs.size() == 2 + carried && body.outputs.size() > carried,
          "its body does not fit its {} carried values", carried);
  if (std::optional<Outputs> bags = recognize_bags(call, body)) return *std::move(bags);

  Values state;
  for (std::size_t i = 2; i < 2 + carried; ++i) state.push_back(call[i]);
  constexpr std::string_view kDependsOnData =
      "it cannot be unrolled: how often it runs depends on the data";
  const double most = call.optional(0) != nullptr ? known(call[0], kDependsOnData) : 0x1p63;
  const bool has_condition = call.optional(1) != nullptr;
  Value goes_on = has_condition ? call[1] : scalar(call.graph(), Type::kBool, 1);
  std::vector<Values> scanned(body.outputs.size() - 1 - carried);
  for (std::int64_t turn = 0; static_cast<double>(turn) < most; ++turn) {
    if (known(goes_on, kDependsOnData) == 0) {
      require(has_condition, "runtimes disagree on a body that ends a loop with no condition");
      break;
    }
    check_unrolling(turn + 1);
    Values arguments{scalar(call.graph(), Type::kInt64, static_cast<double>(turn)), goes_on};
    arguments.insert(arguments.end(), state.begin(), state.end());
    const Values results = call.run(body, arguments);
    goes_on = results[0];
    std::copy_n(results.begin() + 1, carried, state.begin());
    for (std::size_t i = 0; i < scanned.size(); ++i) scanned[i].push_back(results[1 + carried + i]);
  }
  for (const Values& parts : scanned) state.push_back(stack_turns(parts, 0));
  return state;
}

// For each scanned input (or each scanned output) of a Scan, the axis to iterate along and whether
// to iterate backwards.
struct Walks {
  Shape axes;
  Shape backwards;
};

Walks walks_of(Call& call, std::string_view axes, std::string_view directions, std::size_t count) {
  Walks walks{call.find<Shape>(axes).value_or(Shape(count)),
              call.find<Shape>(directions).value_or(Shape(count))};
  require(walks.axes.size() == count && walks.backwards.size() == count,
          "its {} and {} must have {} entries", axes, directions, count);
  return walks;
}

Values scan_once(Call& call, const Values& inputs) {
  const Subgraph& body = call.subgraph("body");
  const auto sequences = static_cast<std::size_t>(call.get<std::int64_t>("num_scan_inputs"));
  require(sequences >= 1 && sequences <= inputs.size() &&
              body.outputs.size() + sequences >= inputs.size(),
          "its num_scan_inputs does not fit its inputs and its body");
  const std::size_t carried = inputs.size() - sequences;
  const Walks in = walks_of(call, "scan_input_axes",
                            call.opset() < 9 ? "directions" : "scan_input_directions", sequences);
  const Walks out =
      walks_of(call, "scan_output_axes", "scan_output_directions", body.outputs.size() - carried);
  const auto axis_of = [&](std::size_t i) {
    return resolve_axis(in.axes[i], inputs[carried + i]->rank());
  };
  const std::int64_t length = inputs[carried]->shape()[axis_of(0)];
  require(length != 0, "it never runs, so its outputs have no shape");

  Values state = inputs;
  std::vector<Values> scanned(out.axes.size());
  for (std::int64_t turn = 0; turn < length; ++turn) {
    check_unrolling(turn + 1);
    for (std::size_t i = 0; i < sequences; ++i) {
      const Value sequence = inputs[carried + i];
      require(sequence->shape()[axis_of(i)] == length, "its sequences differ in length");
      const std::int64_t at = in.backwards[i] != 0 ? length - 1 - turn : turn;
      state[carried + i] = squeeze(slice(sequence, axis_of(i), at, 1), {in.axes[i]});
    }
    const Values results = call.run(body, state);
    std::copy_n(results.begin(), carried, state.begin());
    for (std::size_t i = 0; i < scanned.size(); ++i) scanned[i].push_back(results[carried + i]);
  }
  state.resize(carried);
  for (std::size_t i = 0; i < scanned.size(); ++i) {
    if (out.backwards[i] != 0) std::ranges::reverse(scanned[i]);
    state.push_back(stack_turns(scanned[i], out.axes[i]));
  }
  return state;
}

Outputs scan(Call& call) {
  if (call.opset() >= 9) return scan_once(call, call.inputs());
  // In opset 8, every tensor has a leading batch axis, so each batch entry is scanned separately.
  require(call.optional(0) == nullptr, "sequence lengths are not supported before opset 9");
  std::vector<Values> batches;
  for (std::int64_t b = 0; b < call[1]->shape()[resolve_axis(0, call[1]->rank())]; ++b) {
    Values inputs;
    for (std::size_t i = 1; i < call.node().inputs.size(); ++i)
      inputs.push_back(squeeze(slice(call[i], resolve_axis(0, call[i]->rank()), b, 1), {0}));
    const Values results = scan_once(call, inputs);
    batches.resize(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) batches[i].push_back(results[i]);
  }
  Values outputs;
  for (const Values& parts : batches) outputs.push_back(stack_turns(parts, 0));
  return outputs;
}

constexpr Operator kControlOperators[] = {
    {"If", branch, "a constant condition"},
    {"Loop", loop, "a constant number of turns, or an embedding bag", true},
    {"Scan", scan},
};

}  // namespace

std::span<const Operator> control_operators() { return kControlOperators; }

}  // namespace ingot::onnx
