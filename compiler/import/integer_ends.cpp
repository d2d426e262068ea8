// Moves the ends of a quantised model from its floats to its integers.
#include "compiler/import/integer_ends.h"

#include <algorithm>

#include "compiler/ops/ops.h"

namespace ingot {
namespace {

bool only_rearranges(Value node) { return node->is<op::View>() || node->is<op::Transpose>(); }

// Applies the rearrangement `move` to the quantised `x`.
Value rearranged(Value move, Value x) {
  return x->graph->add(move->op, {x}, x->type.moved_to(move->shape()));
}

// Returns the one node that reads `x`, or null if there are several or a port is among them.
Value sole_reader(const Graph& graph, const Values& nodes, Value x) {
  const auto reads = [&](Value node) { return std::ranges::count(node->inputs, x) != 0; };
  const bool is_kept = std::ranges::count(graph.outputs(), x, &GraphPort::value) != 0 ||
                       std::ranges::count(graph.states(), x, &GraphState::next) != 0;
  return !is_kept && std::ranges::count_if(nodes, reads) == 1 ? *std::ranges::find_if(nodes, reads)
                                                              : nullptr;
}

// Returns the quantised integers that the float `y` is made from, or null.
Value integers_behind(Value y) {
  if (only_rearranges(y)) {
    const Value inner = integers_behind(y->inputs[0]);
    return inner != nullptr ? rearranged(y, inner) : nullptr;
  }
  if (!y->is<op::Dequantize>() && !y->is(fn::kDequantize)) return nullptr;
  const std::optional<Quantization>& quantization = y->inputs[0]->type.quantization;
  return quantization && quantization->is_per_tensor() ? y->inputs[0] : nullptr;
}

}  // namespace

bool make_input_integer(Graph& graph, std::size_t input) {
  const Value floats = graph.inputs()[input].value;
  const Values nodes = graph.live_nodes();
  Values line{sole_reader(graph, nodes, floats)};
  while (line.back() != nullptr && only_rearranges(line.back()))
    line.push_back(sole_reader(graph, nodes, line.back()));
  const Value last = line.back();
  if (last == nullptr || !(last->is(fn::kQuantizeEven) || last->is(fn::kQuantizeAway)))
    return false;
  const std::optional<double> scale = uniform_value(last->inputs[1]);
  const std::optional<double> zero_point = uniform_value(last->inputs[2]);
  if (!scale || !zero_point) return false;
  line.pop_back();
  graph.set_name(floats->name);
  Value x = graph.inputs()[input].value =
      graph.add_stand_in({last->element(), floats->shape(),
                          Quantization::per_tensor(static_cast<float>(*scale),
                                                   static_cast<std::int32_t>(*zero_point))});
  for (const Value move : line) x = rearranged(move, x);
  graph.substitute(last, with_quantization(x, last->type.quantization));
  return true;
}

void make_ends_integer(Graph& graph) {
  bool has_integers = false;
  const auto account = [&](const GraphPort& port, std::string_view remark) {
    has_integers = has_integers || !is_float(port.value->element());
    if (is_float(port.value->element()))
      graph.remarks().notes.push_back(fmt::format("'{}' stays float, {}", port.name, remark));
  };
  for (std::size_t i = 0; i < graph.inputs().size(); ++i) {
    make_input_integer(graph, i);
    account(graph.inputs()[i],
            "because the model does more than quantise it; --camera or --input can skip that");
  }
  for (GraphPort& port : graph.outputs()) {
    graph.set_name(port.name);
    if (const Value integers = integers_behind(port.value)) port.value = integers;
    account(port, "because it is not dequantised from integers with one scale");
  }
  require(has_integers,
          "--integer-io needs a model that quantises an input or dequantises an output");
}

}  // namespace ingot
