// Keeps pixels in bytes on their way into a quantised model:
//
//   quantize((cast(pixels) - mean) / deviation)  ->  table[channel][pixels]
//
// Constant folding evaluates the arithmetic on all 256 values, so the result has the same bits. A
// camera's conversion applies the tables as it goes.
#include <algorithm>
#include <numeric>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {
namespace {

// Returns the one input of `node` that is no constant, or null.
Value varying_input(Value node) {
  Value found = nullptr;
  for (const Value input : node->inputs) {
    if (input->is_constant()) continue;
    if (found != nullptr && found != input) return nullptr;
    found = input;
  }
  return found;
}

// Returns the nodes from the cast of some uint8 pixels to `last`, or nothing if there is no such
// line.
Values line_to(Value last) {
  constexpr std::size_t kMostNodes = 32;
  Values line;
  for (Value node = last; node != nullptr && line.size() < kMostNodes; node = varying_input(node)) {
    line.insert(line.begin(), node);
    if (node->is(fn::kCast) && node->inputs[0]->element() == Type::kUint8) return line;
    const bool is_map = node->is<op::Elementwise>() && node->inputs[0]->element() == Type::kFloat32;
    if (!is_map && !node->is<op::Transpose>() && !node->is<op::View>()) break;
  }
  return {};
}

// Returns where `axis` of a transpose's or a view's input is in its result.
std::optional<std::size_t> follow_axis(Value node, std::optional<std::size_t> axis) {
  const Shape& before = node->inputs[0]->shape();
  for (std::size_t to = 0; axis && to < node->rank(); ++to) {
    const auto* turn = node->as<op::Transpose>();
    if (turn != nullptr
            ? turn->order[to] == *axis
            : node->shape()[to] == before[*axis] &&
                  count_between(node->shape(), 0, to) == count_between(before, 0, *axis))
      return to;
  }
  return std::nullopt;
}

// Returns what `line` makes of each byte, as [256] or as [3, 256]. Returns null if the result
// depends on more than a pixel's value and its channel.
Value evaluate_line(const Values& line) {
  const Value pixels = line[0]->inputs[0];
  std::optional<std::size_t> channels;
  if (pixels->rank() >= 3 && pixels->shape().back() == 3) channels = pixels->rank() - 1;
  std::vector<std::uint8_t> all(256);
  std::iota(all.begin(), all.end(), 0);
  Value values = pixels->graph->add_constant(Tensor::of({256}, all));
  for (const Value node : line) {
    if (!node->is<op::Elementwise>()) {
      channels = follow_axis(node, channels);
      continue;
    }
    if (node->shape() != varying_input(node)->shape()) return nullptr;
    Values inputs;
    Shape shape;
    for (const Value input : node->inputs) {
      const bool is_per_channel = channels && input->count() == 3 &&
                                  with_rank(input->shape(), node->rank())[*channels] == 3;
      if (input->is_constant() && input->count() != 1 && !is_per_channel) return nullptr;
      inputs.push_back(
          !input->is_constant() ? values : reshape(input, is_per_channel ? Shape{3, 1} : Shape{}));
      shape = broadcast_shapes(shape, inputs.back()->shape());
    }
    values = node->graph->add(node->op, inputs, {node->element(), shape});
  }
  return values;
}

// Returns the uint8 `pixels` looked up in `tables`, which has 256 bytes, or as many for each
// channel. Returns null if no kernel can do that.
Value apply_tables(Value pixels, const std::vector<std::uint8_t>& tables, Type type) {
  const Value source = pixels->is<op::View>() ? pixels->inputs[0] : pixels;
  op::Pixels conversion{kPixelFormats[0]};
  Value frame = nullptr;
  if (const auto* known = source->as<op::Pixels>()) {
    conversion = *known;
    frame = source->inputs[0];
  }
  if (frame == nullptr || (tables.size() != 256 && conversion.is_grey)) {
    if (tables.size() == 256)
      return pixels->graph->add(op::Lookup{tables}, {pixels}, {type, pixels->shape()});
    const std::int64_t columns = pixels->shape()[pixels->rank() - 2];
    const std::int64_t rows = pixels->count() / columns / 3;
    if (!pixels->graph->allows_format(2) || std::max(rows, columns) >= kMostFramePixels)
      return nullptr;
    conversion = {kPixelFormats[0], PixelAxis::whole(rows), PixelAxis::whole(columns)};
    frame = reshape(pixels, {1, rows, columns, 3});
  }
  std::vector<std::uint8_t> joined(conversion.is_grey ? 256 : 768);
  for (std::size_t i = 0; i < joined.size(); ++i) {
    const std::size_t value = conversion.tables.empty() ? i % 256 : conversion.tables[i];
    joined[i] = tables[(i / 256 * 256 + value) % tables.size()];
  }
  conversion.tables = std::move(joined);
  return reshape(convert_pixels(frame, std::move(conversion), type), pixels->shape());
}

Value tabulate_quantization(Value node) {
  const bool quantizes = node->is(fn::kQuantizeEven) || node->is(fn::kQuantizeAway);
  const Values line = quantizes && element_bytes(node->element()) == 1 ? line_to(node) : Values();
  const Value values = line.empty() ? nullptr : evaluate_line(line);
  if (values == nullptr) return nullptr;
  Value x =
      apply_tables(line[0]->inputs[0], values->tensor().to_vector<std::uint8_t>(), node->element());
  if (x == nullptr) return nullptr;
  for (const Value move : line) {
    if (!move->is<op::Elementwise>())
      x = node->graph->add(move->op, {x}, {x->element(), move->shape()});
  }
  return with_quantization(x, node->type.quantization);
}

Value absorb_lookup(Value node) {
  const auto* lookup = node->as<op::Lookup>();
  if (lookup == nullptr) return nullptr;
  const Value x = node->inputs[0];
  if (!(x->is<op::View>() ? x->inputs[0] : x)->is<op::Pixels>()) return nullptr;
  return with_quantization(apply_tables(x, lookup->table, node->element()),
                           node->type.quantization);
}

}  // namespace

void tabulate_pixels(Graph& graph) {
  const auto has_bytes = [](const Node& node) { return node.element() == Type::kUint8; };
  if (std::ranges::none_of(graph.all_nodes(), has_bytes)) return;
  graph.rewrite([](Value node) {
    const Value table = tabulate_quantization(node);
    return table != nullptr ? table : absorb_lookup(node);
  });
}

}  // namespace ingot
