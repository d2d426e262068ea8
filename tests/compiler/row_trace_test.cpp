// Tests `RowTrace`, which proves that a graph computes each row of a batch independently.
#include "compiler/import/row_trace.h"

#include "compiler/ops/ops.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

constexpr std::int64_t kTracedRows = 4;

// Returns whether `RowTrace` proves that `body` treats the rows (axis 0) independently. The input
// is [4, 4, 6], so the trace cannot identify the row axis by its extent alone.
bool keeps_rows_apart(const std::function<Value(Value)>& body) {
  Graph graph(evaluate);
  const Value x = graph.add_input("x", {Type::kFloat32, {kTracedRows, 4, 6}});
  graph.add_output("y", body(x));
  return RowTrace(graph, kTracedRows, {{x, 0}}).find_mixer(true) == nullptr;
}

Value index_list(Value beside, Shape shape, const Integers& values) {
  return constant(beside, Tensor::of(std::move(shape), values));
}

Value rows_second(Value x) { return transpose(x, AxisList{1, 0, 2}); }

TEST_CASE("rows are followed through reshapes, transposes and products") {
  CHECK(keeps_rows_apart([](Value x) {
    const Value heads = rows_second(reshape(rows_second(x), {4, -1, 3}));
    const Value scores = softmax(matmul(heads, swap_last_axes(heads)), -1);
    return reshape(matmul(scores, heads), {kTracedRows, -1});
  }));
  CHECK(keeps_rows_apart([](Value x) {
    const Value columns = swap_last_axes(reshape(x, {kTracedRows, 24}));
    return swap_last_axes(matmul(weights(x, {5, 24}), columns));
  }));
  CHECK(keeps_rows_apart([](Value x) {
    const Values twins = split(softmax(concat({x, negate(x)}, 0), -1), 0, {4, 4});
    return subtract(twins[0], twins[1]);
  }));
  CHECK_FALSE(keeps_rows_apart(rows_second));
  CHECK_FALSE(keeps_rows_apart([](Value x) { return add(x, rows_second(x)); }));
  CHECK_FALSE(keeps_rows_apart(
      [](Value x) { return matmul(weights(x, {4, 4}), reshape(x, {kTracedRows, 24})); }));
  CHECK_FALSE(keeps_rows_apart(
      [](Value x) { return reshape(softmax(reshape(x, {3, 32}), 1), {kTracedRows, 24}); }));
}

TEST_CASE("an operation along an axis mixes rows only if the axis holds them") {
  for (const std::int64_t axis : {0, 1}) {
    CAPTURE(axis);
    const auto at = static_cast<std::size_t>(axis);
    const std::vector<std::function<Value(Value)>> bodies{
        [&](Value x) { return softmax(x, axis); },
        [&](Value x) { return cumulate(fn::kSum, x, axis); },
        [&](Value x) { return subtract(x, reduce(fn::kMean, x, {axis}, true)); },
        [&](Value x) { return subtract(x, slice(x, at, 0, 1)); },
        [&](Value x) { return slice(x, at, 3, 4, -1); },
        [&](Value x) { return slice(concat({x, negate(x)}, axis), at, 1, 4); },
        [&](Value x) { return gather_elements(x, top_k_positions(x, axis, 4), axis); },
        [&](Value x) { return scatter_elements(x, top_k_positions(x, axis, 4), negate(x), axis); },
        [&](Value x) { return gather(x, index_list(x, {4}, {0, 1, 3, 2}), axis); }};
    for (const auto& body : bodies) CHECK(keeps_rows_apart(body) == (axis == 1));
  }
}

TEST_CASE("what is not computed from the rows must be the same for each") {
  CHECK(keeps_rows_apart([](Value x) { return add(x, weights(x, {4, 6})); }));
  CHECK(keeps_rows_apart([](Value x) {
    return concat({broadcast_to(weights(x, {1, 6}), {kTracedRows, 1, 6}), x}, 1);
  }));
  CHECK(keeps_rows_apart([](Value x) {
    const Value shared = x->graph->add_input("shared", {Type::kFloat32, {4, 6}});
    return add(x, negate(broadcast_to(shared, x->shape())));
  }));
  CHECK_FALSE(keeps_rows_apart([](Value x) { return add(x, weights(x, {4, 1, 1})); }));
  CHECK_FALSE(keeps_rows_apart([](Value x) { return matmul(x, weights(x, {4, 6, 2})); }));
  CHECK_FALSE(keeps_rows_apart([](Value x) { return add(x, x->graph->add_input("z", x->type)); }));
}

TEST_CASE("a look-up may index the rows if each row finds itself") {
  const auto pick_best = [](const Integers& rows) {
    return keeps_rows_apart([&](Value x) {
      const Value best = find_extreme(fn::kArgMax, reduce(fn::kSum, x, {2}, false), 1, false);
      return gather_nd(x, stack({index_list(x, {4}, rows), best}, 1));
    });
  };
  CHECK(pick_best({0, 1, 2, 3}));
  CHECK_FALSE(pick_best({0, 1, 2, 2}));
  const auto assign = [](const Integers& coordinates) {
    return keeps_rows_apart([&](Value x) {
      return scatter_nd(x, index_list(x, {4, 2}, coordinates), reduce(fn::kSum, x, {1}, false));
    });
  };
  CHECK(assign({0, 2, 1, 2, 2, 2, 3, 2}));
  CHECK_FALSE(assign({0, 0, 1, 1, 2, 2, 3, 3}));
  CHECK_FALSE(assign({1, 2, 0, 2, 2, 2, 3, 2}));
}

TEST_CASE("bags keep rows apart if the offsets cut every row alike") {
  const auto with_offsets = [](const Integers& offsets) {
    return keeps_rows_apart([&](Value x) {
      return gather_bags(weights(x, {9, 2}), cast(reshape(x, {-1}), Type::kInt64),
                         index_list(x, {4}, offsets), nullptr, 4, {fn::kSum});
    });
  };
  CHECK(with_offsets({0, 24, 48, 72}));
  CHECK_FALSE(with_offsets({0, 24, 50, 72}));
}

TEST_CASE("a recurrent layer mixes its time steps, and not its batch") {
  for (const std::size_t time : {0U, 1U}) {
    const bool is_apart = keeps_rows_apart([&](Value x) {
      const GruCell cell{.recurrent_weights = weights(x, {6, 2}), .resets_product = true};
      Value hidden = broadcast_to(weights(x, {2}), {4, 2});
      for (std::int64_t turn = 0; turn < 4; ++turn)
        hidden = gru_step(cell, reshape(slice(x, time, turn, 1), {4, 6}), hidden);
      return hidden;
    });
    CHECK(is_apart == (time == 1));
  }
}

}  // namespace
}  // namespace ingot::testing
