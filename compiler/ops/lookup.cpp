// The builders, lowering and shader recipe of byte look-ups, and the rule that merges two
// consecutive look-ups into one.
#include "compiler/ops/lookup.h"

#include <ingot/kernels.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/view.h"
#include "compiler/ops/gather.h"
#include "compiler/ops/int16_maps.h"
#include "compiler/ops/transpose.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "compiler/program/split.h"
#include "format/write.h"
#include "kernels/elementwise/quantized_generated.h"

namespace ingot {
namespace {

TensorType shifted(TensorType type, Type element, std::int32_t offset) {
  type.element = element;
  if (type.quantization) {
    for (std::int32_t& zero_point : type.quantization->zero_points) zero_point += offset;
  }
  return type;
}

Value shift(Value x, Type element, std::int32_t offset) {
  return with_quantization(element_bytes(element) == 2
                               ? rescale(x, element, {.output_zero_point = offset})
                               : look_up(x, element, [&](std::int32_t q) { return q + offset; }),
                           shifted(x->type, element, offset).quantization);
}

}  // namespace

void require_int8(Value x) {
  require(x->element() == Type::kInt8, "it is not supported on quantised {}",
          to_string(x->element()));
}

void require_quantized(Value x) {
  if (x->element() != Type::kInt16) require_int8(x);
}

Value look_up(Value x, Type result, const std::function<std::int64_t(std::int32_t)>& function) {
  const auto lowest_of = [](Type type) {
    require(type == Type::kInt8 || type == Type::kUint8, "it is not supported on quantised {}",
            to_string(type));
    return type == Type::kInt8 ? -128 : 0;
  };
  const std::int32_t first = lowest_of(x->element());
  const std::int32_t lowest = lowest_of(result);
  op::Lookup op{std::vector<std::uint8_t>(256)};
  for (std::int32_t q = first; q < first + 256; ++q) {
    op.table[static_cast<std::uint8_t>(q)] =
        static_cast<std::uint8_t>(std::clamp<std::int64_t>(function(q), lowest, lowest + 255));
  }
  return x->graph->add(std::move(op), {x}, {result, x->shape()});
}

Value look_up_wide(Value x, const std::function<std::int32_t(std::int32_t)>& function) {
  require_int8(x);
  // The entries for negative inputs go in the upper half, because gather counts a negative index
  // from the end.
  std::vector<std::int32_t> entries(256);
  for (std::int32_t q = INT8_MIN; q <= INT8_MAX; ++q)
    entries[static_cast<std::uint8_t>(q)] = function(q);
  return gather(x->graph->add_constant(Tensor::of({256}, entries)), x, 0);
}

TensorType as_signed(TensorType type) {
  if (type.element == Type::kUint16) return shifted(std::move(type), Type::kInt16, -32768);
  return type.element == Type::kUint8 ? shifted(std::move(type), Type::kInt8, -128) : type;
}

Value as_signed(Value x) {
  if (x->element() == Type::kUint16) return shift(x, Type::kInt16, -32768);
  return x->element() == Type::kUint8 ? shift(x, Type::kInt8, -128) : x;
}

Value as_unsigned(Value x) {
  if (x->element() == Type::kInt16) return shift(x, Type::kUint16, 32768);
  return x->element() == Type::kInt8 ? shift(x, Type::kUint8, 128) : x;
}

bool op::Lookup::has_valid_type(const Node& node) const {
  const Value x = node.inputs[0];
  return table.size() == 256 && element_bytes(x->element()) == 1 &&
         element_bytes(node.element()) == 1 && node.shape() == x->shape();
}

void op::Lookup::lower(Lowering& to, const Node& node) const {
  const fb::LookupT params{.count = narrow(node.count()), .table = table};
  to.add_step(node, kernels::elementwise_lookup_8, serialize_params(params),
              {to.access(node.inputs[0])}, Precision::kMoves)
      .rows = split_items(node.inputs[0], node, params.count, varying(params, &fb::LookupT::count));
}

Value op::Lookup::simplify(const Node& node) const {
  const Value x = node.inputs[0];
  const Value source = x->is<op::View>() ? x->inputs[0] : x;
  if (const auto* inner = source->as<op::Lookup>()) {
    op::Lookup both = *inner;
    for (std::uint8_t& entry : both.table) entry = table[entry];
    const Value input = source->inputs[0];
    return node.graph->add(
        both, {node.graph->add(op::View{}, {input}, input->type.moved_to(node.shape()))},
        node.type);
  }
  const bool changes_nothing =
      x->element() == node.element() && std::ranges::equal(table, std::views::iota(0, 256));
  return changes_nothing ? as_view(node) : nullptr;
}

std::optional<InputAxes> op::Lookup::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(true);
}

Value op::Lookup::before_transpose(const Transposed& input) const {
  return input.rebuild_elementwise();
}

// A model's tensor can be traced through only one table: the conversion from int8 to uint8.
bool op::Lookup::trace_source(const Node& node, Source& source) const {
  if (node.element() != Type::kUint8 || node.inputs[0]->element() != Type::kInt8) return false;
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (table[i] != (i ^ 0x80)) return false;
  }
  return !std::exchange(source.is_shifted, true);
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Lookup& p) {
  return each_result(request, "lookup", {{"kTableAt", 4 * request.word_of(p.table()->Data())}});
}

}  // namespace ingot::spirv
