// Tests the import of the ONNX loops that PyTorch's two exporters write for nn.EmbeddingBag.
// tests/peers/torch_models.py checks every variant, using the real exporters.
#include <ingot/self_test.h>

#include "tests/compiler/onnx_text.h"

namespace ingot::testing {
namespace {

constexpr std::string_view kHead = R"(g (int64[5] ids, int64[3] offsets) => (float[3,2] y)
  <float[4,2] table = {1, 2, 10, 20, 100, 200, 1000, 2000}, bool on = {1}, int64 bags = {3},
   int64 zero = {0}, int64 one = {1}, int64[1] first = {0}, int64[1] second = {1},
   int64[1] flat = {-1}, int64[1] total = {5}, int64[1] far = {99}, float[1,2] zeros = {0, 0}> {
  bounds = Concat<axis = 0>(offsets, total) )";

Bytes script_loop(const std::string& reduction) {
  return model(std::string(kHead) + R"(
    ends = Slice(bounds, second, far)
    y = Loop(bags, on) <body = b (int64 i, bool c) => (bool more, float[2] row) {
      start = Gather(bounds, i)
      end = Gather(ends, i)
      starts = Unsqueeze(start, first)
      stops = Unsqueeze(end, first)
      mine = Slice(ids, starts, stops, first)
      rows = Gather(table, mine)
      row = )" +
               reduction + R"(<axes = [0], keepdims = 0>(rows)
      more = Identity(on) }> })");
}

// Returns the nested loops that the dynamo exporter writes. ONNX's text parser cannot omit an
// operand, so each Loop's trip count is written as "none" and cleared after parsing.
Bytes dynamo_loop() {
  ::onnx::ModelProto proto = parse(std::string(kHead) + R"(
    rows = Gather(table, ids)
    nothing = Slice(total, first, first)
    empty = SequenceEmpty()
    turns, list = Loop(none, on, zero, empty) <body = b (int64 t, bool c, int64 i, float[1] so_far) =>
                                                        (bool more, int64 next, float[1] longer) {
      next = Add(i, one)
      start = Gather(bounds, i)
      end = Gather(bounds, next)
      any = Less(start, end)
      kept, stop = Loop(none, any, nothing, start) <body = e (int64 u, bool d, int64[N] ks, int64 j) =>
                                                             (bool again, int64[N] now, int64 after) {
        id = Gather(ids, j)
        pads = Equal(id, zero)
        counts = Not(pads)
        now = If(counts) <then_branch = p () => (int64[N] r) { q = Reshape(j, flat) r = Concat<axis = 0>(ks, q) },
                          else_branch = q () => (int64[N] r) { r = Identity(ks) }>
        after = Add(j, one)
        again = Less(after, end) }>
      size = Size(kept)
      is_empty = Equal(size, zero)
      row = If(is_empty) <then_branch = p () => (float[1,2] r) { r = Identity(zeros) },
                          else_branch = q () => (float[1,2] r) { s = Gather(rows, kept) r = ReduceSum(s, first) }>
      longer = SequenceInsert(so_far, row)
      more = Less(next, bags) }>
    y = ConcatFromSequence<axis = 0>(list) })");
  const std::function<void(::onnx::GraphProto&)> leave_out = [&](::onnx::GraphProto& graph) {
    for (auto& node : *graph.mutable_node()) {
      if (node.op_type() != "Loop") continue;
      node.set_input(0, "");
      leave_out(*node.mutable_attribute(0)->mutable_g());
    }
  };
  leave_out(*proto.mutable_graph());
  return to_bytes(proto.SerializeAsString());
}

Floats run(Loaded& loaded, const Integers& offsets) {
  return loaded.run({Tensor::of({5}, Integers{1, 0, 3, 2, 2}), Tensor::of({3}, offsets)})[0]
      .to_vector<float>();
}

TEST_CASE("the TorchScript exporter's bag is one step") {
  Loaded loaded(compile_file(script_loop("ReduceMean")));
  CHECK(loaded.kernels() == Names{"gather_bags_f16_i64"});
  CHECK(self_test(loaded.runner()));
  CHECK(run(loaded, {0, 2, 2}) == Floats{5.5F, 11, 0, 0, 400, 800});
  check_mentions(error_of([&] { run(loaded, {0, 3, 2}); }), {"offset"});
}

TEST_CASE("the dynamo exporter's bag is one step, and leaves out its padding index") {
  Loaded loaded(compile_file(dynamo_loop()));
  CHECK(loaded.kernels() == Names{"gather_bags_f16_i64"});
  CHECK(run(loaded, {0, 1, 2}) == Floats{10, 20, 0, 0, 1200, 2400});
}

TEST_CASE("a loop that only resembles a bag is not taken for one") {
  Loaded loaded(compile_file(script_loop("ReduceMin")));
  CHECK(std::ranges::count(loaded.kernels(), "gather_bags_f16_i64") == 0);
  CHECK(run(loaded, {0, 2, 3}) == Floats{1, 2, 1000, 2000, 100, 200});
}

}  // namespace
}  // namespace ingot::testing
