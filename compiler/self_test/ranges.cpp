// Derives the range of each random test input from its type and from how the graph uses it.
#include "compiler/self_test/ranges.h"

#include <algorithm>
#include <cmath>
#include <set>
#include "compiler/ir/input_use.h"

namespace ingot {
namespace {

InputUse find_use(const Values& nodes, Value input) {
  InputUse use{input};
  std::set<Value> holders{input};
  for (const Value node : nodes) {
    for (std::size_t i = 0; i < node->inputs.size(); ++i) {
      if (holders.contains(node->inputs[i]) && node->op->note_use(*node, i, use))
        holders.insert(node);
    }
  }
  return use;
}

ValueRange suggest(Type type, const InputUse& use) {
  if (type == Type::kBool) return between(0, 1, type);
  const bool is_byte = element_bytes(type) == 1;
  if (use.smallest_table != INT32_MAX) {
    return between(0,
                   static_cast<double>(std::min<std::int64_t>(
                       use.smallest_table - 1, element_bytes(type) < 4 ? 127 : INT32_MAX)),
                   type);
  }
  if (is_byte) return type == Type::kInt8 ? between(-128, 127, type) : between(0, 255, type);
  if (use.lowest_boundary <= use.highest_boundary && element_bytes(type) >= 4) {
    const double margin =
        std::max((use.highest_boundary - use.lowest_boundary) / 8, is_float(type) ? 0x1p-4 : 1.0);
    return between(use.lowest_boundary - margin, use.highest_boundary + margin, type);
  }
  return is_float(type) ? between(-1, 1, type) : between(0, 99, type);
}

}  // namespace

ValueRange between(double low, double high, Type type) {
  // A `ValueRange` is a range of integers times a power of two. For floats, choose the exponent so
  // that the values have about 20 significant bits, or 10 for float16, and none is subnormal.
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
    if (port.range) {
      // A length is at its longest in the first run, and at its shortest in the later ones.
      const auto [least, most] = *port.range;
      suggestions.push_back({{.low = static_cast<std::int32_t>(least)},
                             to_bytes(std::vector{static_cast<std::int32_t>(most)})});
      continue;
    }
    const InputUse use = find_use(nodes, port.value);
    suggestions.push_back(
        {suggest(port.value->element(), use), use.values ? use.values->bytes : Bytes()});
  }
  return suggestions;
}

ValueRange narrowed(const ValueRange& range, Type type, int level) {
  if (level == 0) return range;
  if (is_float(type)) return between(0.125, 0.875, type);
  // For integers, level 1 gives positive values. Level 2 gives 0 and 1, which are valid indices
  // into any table of two rows. Level 3 gives only 0, which is valid for every table.
  const std::int64_t high = std::max<std::int64_t>(1, std::int64_t{range.low} + range.spread);
  return level == 1 ? between(1, static_cast<double>(high), type)
                    : between(0, level == 2 ? 1 : 0, type);
}

}  // namespace ingot
