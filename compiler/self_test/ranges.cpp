#include "compiler/self_test/ranges.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/graph/functions.h"
#include "kernels/common/key.h"

namespace ingot {
namespace {

// What a model does directly with an input's elements.
struct Uses {
  std::int64_t smallest_table = INT32_MAX;
  std::optional<Tensor> offsets;  // If it bounds embedding bags: valid ones.
  double lowest_boundary = HUGE_VAL;
  double highest_boundary = -HUGE_VAL;

  void add_boundary(double boundary) {
    if (!(std::abs(boundary) <= 0x1p29)) return;  // A sentinel, most likely.
    lowest_boundary = std::min(lowest_boundary, boundary);
    highest_boundary = std::max(highest_boundary, boundary);
  }
};

void add_thresholds(const op::Forest& forest, Uses& uses) {
  for (const Tree& tree : forest.trees) {
    for (const Tree::Node& node : *tree.nodes) {
      if (!node.is_leaf()) uses.add_boundary(float_of(node.threshold));
    }
  }
}

bool passes_elements_on(const Node& node, std::size_t input) {
  return node.as<op::View>() != nullptr || node.as<op::Transpose>() != nullptr ||
         node.as<op::Slice>() != nullptr || node.as<op::Concat>() != nullptr ||
         node.as<op::Pad>() != nullptr || node.is(fn::kCast) ||
         ((node.as<op::Gather>() != nullptr || node.as<op::Scatter>() != nullptr) && input == 0);
}

// Bags of about equal size, but for an empty second one. An offset more than there are bags is the
// end of the indices.
Tensor even_offsets(const Node& bags, Value input) {
  const std::int64_t indices = bags.inputs[1]->count();
  const bool has_end = bags.inputs[2]->count() > bags.shape()[0];
  const std::int64_t parts = std::max<std::int64_t>(input->count() - (has_end ? 1 : 0), 1);
  std::vector<double> offsets;
  for (std::int64_t i = 0; i < input->count(); ++i) {
    const std::int64_t offset = i * indices / parts;
    offsets.push_back(static_cast<double>(offset));
  }
  if (parts > 2) offsets[2] = offsets[1];
  return Tensor::from_numbers(input->element(), input->shape(), offsets);
}

Uses find_uses(const Values& nodes, Value input) {
  Uses uses;
  const auto add_table = [&](Value table, std::size_t axis, std::size_t depth) {
    const auto extents = std::span(table->shape()).subspan(axis, depth);
    uses.smallest_table = std::min(uses.smallest_table, std::ranges::min(extents));
  };
  std::set<Value> holders{input};
  for (const Value node : nodes) {
    for (std::size_t i = 0; i < node->inputs.size(); ++i) {
      if (!holders.contains(node->inputs[i])) continue;
      if (passes_elements_on(*node, i)) {
        holders.insert(node);
      } else if (const auto* gather = node->as<op::Gather>()) {
        add_table(node->inputs[0], gather->axis, gather->depth);
      } else if (const auto* scatter = node->as<op::Scatter>(); scatter != nullptr && i == 1) {
        add_table(node->inputs[0], scatter->axis, scatter->depth);
      } else if (node->as<op::Bags>() != nullptr && i == 1) {
        add_table(node->inputs[0], 0, 1);
      } else if (node->as<op::Bags>() != nullptr && i == 2 &&
                 element_bytes(input->element()) >= 4) {
        uses.offsets = even_offsets(*node, input);
      } else if (node->as<op::Bucketize>() != nullptr) {
        for (const double boundary : node->inputs[1]->tensor().numbers())
          uses.add_boundary(boundary);
      } else if (const auto* forest = node->as<op::Forest>()) {
        add_thresholds(*forest, uses);
      }
    }
  }
  return uses;
}

ValueRange suggest(Type type, const Uses& uses) {
  if (type == Type::kBool) return between(0, 1, type);
  const bool is_byte = element_bytes(type) == 1;
  if (uses.smallest_table != INT32_MAX) {
    return between(0,
                   static_cast<double>(std::min<std::int64_t>(
                       uses.smallest_table - 1, element_bytes(type) < 4 ? 127 : INT32_MAX)),
                   type);
  }
  if (is_byte) return type == Type::kInt8 ? between(-128, 127, type) : between(0, 255, type);
  if (uses.lowest_boundary <= uses.highest_boundary && element_bytes(type) >= 4) {
    const double margin =
        std::max((uses.highest_boundary - uses.lowest_boundary) / 8, is_float(type) ? 0x1p-4 : 1.0);
    return between(uses.lowest_boundary - margin, uses.highest_boundary + margin, type);
  }
  return is_float(type) ? between(-1, 1, type) : between(0, 99, type);
}

}  // namespace

ValueRange between(double low, double high, Type type) {
  // Floats get some 20 bits of detail, or 10 if that is all they hold, and must not be subnormal.
  const int digits = type == Type::kFloat16 ? 10 : 20;
  const double least = type == Type::kFloat16 ? 0x1p-4 : 0x1p-60;
  const int exponent = is_float(type) ? std::ilogb(std::max({-low, high, least})) - digits : 0;
  const double first = std::ceil(std::ldexp(low, -exponent));
  return {static_cast<std::int32_t>(first),
          static_cast<std::uint32_t>(std::max(std::ldexp(high, -exponent) - first, 0.0)),
          static_cast<std::int8_t>(exponent)};
}

std::vector<Suggestion> suggest_inputs(const Graph& graph) {
  const Values nodes = graph.live_nodes();
  std::vector<Suggestion> suggestions;
  suggestions.reserve(graph.inputs().size());
  for (const GraphPort& port : graph.inputs()) {
    const Uses uses = find_uses(nodes, port.value);
    suggestions.push_back(
        {suggest(port.value->element(), uses), uses.offsets ? uses.offsets->bytes : Bytes()});
  }
  return suggestions;
}

ValueRange narrowed(const ValueRange& range, Type type, int level) {
  if (level == 0) return range;
  if (is_float(type)) return between(0.125, 0.875, type);
  // Positive values, then the two that any table of two rows takes, then the one that any takes.
  const std::int64_t high = std::max<std::int64_t>(1, std::int64_t{range.low} + range.spread);
  return level == 1 ? between(1, static_cast<double>(high), type)
                    : between(0, level == 2 ? 1 : 0, type);
}

}  // namespace ingot
