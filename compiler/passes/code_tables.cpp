// Stores an embedding table in the form that its file had, or that --weights asks for:
//
//   gather(float32 table, indices)  ->  (gather(codes) - gather(zero points)) * gather(scales)
//
// A byte of int4 codes holds one from each half of a row.
#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"
#include "compiler/program/weight_codes.h"

namespace ingot {
namespace {

// The constants of a coded table. Each has a row for each of the table's.
struct CodedTable {
  Value codes;
  Value scales = nullptr;
  Value zero_points = nullptr;
  bool is_int4 = false;
  std::int64_t block = 0;
};

CodedTable store_table(Graph& graph, const WeightCodes& coded) {
  const std::int64_t rows = coded.channels;
  if (coded.code == fb::WeightCode::Float16)
    return {graph.add_constant({Type::kFloat16, {rows, coded.depth}, to_bytes(coded.codes)})};
  const bool is_int4 = coded.code == fb::WeightCode::Int4;
  const std::size_t width = is_int4 ? divide_up(coded.depth, 2) : coded.depth;
  Bytes bytes(coded.channels * width);
  for (std::size_t i = 0; i < coded.codes.size(); ++i) {
    const std::size_t k = i % coded.depth;
    bytes[i / coded.depth * width + k % width] |=
        static_cast<std::byte>(is_int4 ? (coded.codes[i] & 15) << (k / width * 4) : coded.codes[i]);
  }
  const auto by_rows = [&](const auto& numbers) {
    return numbers.empty() ? nullptr
                           : swap_last_axes(graph.add_constant(
                                 Tensor::of({std::ssize(numbers) / rows, rows}, numbers)));
  };
  return {
      graph.add_constant({Type::kInt8, {rows, static_cast<std::int64_t>(width)}, std::move(bytes)}),
      by_rows(coded.scales), by_rows(coded.zero_points), is_int4,
      std::min(coded.block, coded.depth)};
}

// Returns the `depth` float32 values of each row that `indices` selects.
Value decode_rows(const CodedTable& table, Value indices, std::int64_t depth, bool wraps) {
  const auto rows_of = [&](Value all) { return gather(all, reshape(indices, {-1}), 0, 0, wraps); };
  Value codes = rows_of(table.codes);
  if (table.scales == nullptr) return cast(codes, Type::kFloat32);
  if (table.is_int4) {
    const Value pairs = cast(codes, Type::kInt32);
    const auto shifted = [](const Function& shift, Value x, int bits) {
      return elementwise(shift, {x, scalar(x, bits)});
    };
    codes = concat({shifted(fn::kShiftRight, shifted(fn::kShiftLeft, pairs, 28), 28),
                    shifted(fn::kShiftRight, pairs, 4)},
                   1);
  }
  const std::int64_t blocks = table.scales->shape()[1];
  const Value zero_points = table.zero_points != nullptr
                                ? unsqueeze(cast(rows_of(table.zero_points), Type::kInt32), {2})
                                : scalar(*codes->graph, Type::kInt32, 0);
  const Value values = dequantize(
      reshape(slice_or_zero(codes, 1, 0, blocks * table.block), {-1, blocks, table.block}),
      unsqueeze(rows_of(table.scales), {2}), zero_points);
  return slice(reshape(values, {indices->count(), -1}), 1, 0, depth);
}

}  // namespace

void code_tables(Graph& graph) {
  // The decoding takes several steps, which a smaller table would not pay for.
  constexpr std::int64_t kLeastElements = 2048;
  std::map<Value, std::optional<CodedTable>> known;
  graph.rewrite([&](Value node) -> Value {
    const auto* op = node->as<op::Gather>();
    const bool takes_rows = op != nullptr && *op == op::Gather{.wraps = op->wraps};
    const WeightType wanted = graph.stored_weights().wanted;
    Value table = node->inputs[0];
    if (takes_rows && table->is_constant() && table->element() == Type::kFloat16 &&
        wanted > WeightType::kFloat16)
      table = cast(table, Type::kFloat32);
    if ((!takes_rows && !node->is<op::Bags>()) || !table->is_constant() ||
        table->element() != Type::kFloat32 || table->rank() < 2 || table->count() < kLeastElements)
      return nullptr;
    const std::int64_t depth = table->count() / table->shape()[0];
    if (!takes_rows) {
      // Embedding bags read only float32 and float16.
      if (wanted == WeightType::kAsInModel || wanted == WeightType::kFloat32) return nullptr;
      Values inputs = node->inputs;
      inputs[0] = cast(table, Type::kFloat16);
      return has_non_finite(cast(inputs[0], Type::kFloat32))
                 ? nullptr
                 : graph.add(node->op, inputs, node->type);
    }
    const auto [coded, is_new] = known.try_emplace(table);
    if (is_new) {
      if (const auto codes = choose_codes({table, static_cast<std::uint32_t>(depth),
                                           static_cast<std::uint32_t>(table->shape()[0]), false}))
        coded->second = store_table(graph, *codes);
    }
    if (!coded->second) return nullptr;
    const Value rows = decode_rows(*coded->second, node->inputs[1], depth, op->wraps);
    return cast(reshape(rows, node->shape()), node->element());
  });
}

}  // namespace ingot
