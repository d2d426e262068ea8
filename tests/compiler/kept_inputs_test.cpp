// Tests that a run leaves its inputs intact, and that outputs do not share their bytes. The
// compiler may reuse the inputs' bytes only if a RAM budget cannot be met otherwise.
#include <algorithm>

#include "compiler/ops/ops.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

// Checks two things that firmware may rely on: it can run the plan twice without writing the inputs
// again, and it can write the next inputs before it reads the outputs.
void check_that_inputs_last(Loaded& loaded, const std::vector<Tensor>& inputs) {
  CHECK_FALSE(loaded.plan().consumes_inputs());
  const std::vector<Tensor> first = loaded.run(inputs);
  Runner& runner = loaded.runner();
  REQUIRE(runner.run());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    CHECK(to_bytes(runner.input_bytes(i)) == inputs[i].bytes);
    std::ranges::fill(runner.input_bytes(i), std::byte{0x55});
  }
  for (std::size_t i = 0; i < first.size(); ++i)
    CHECK(to_bytes(runner.output_bytes(i)) == first[i].bytes);
}

Value layer_of(Value image, std::int64_t outputs) {
  return convolve(image, weights(image, {outputs, 3, 3, image->shape()[3]}), nullptr,
                  {{{{3, 1, 1, 1, 1}, {3, 1, 1, 1, 1}}}});
}

// A network whose RAM use peaks at the second layer, when no step needs the input any more.
Value three_layers(const Values& x) {
  return reduce(fn::kMean, layer_of(layer_of(layer_of(x[0], 16), 16), 8), {1, 2}, false);
}

std::size_t arena_and_runner(const Loaded& loaded) {
  return loaded.plan().arena_bytes() + Runner::size_bytes(4);
}

TEST_CASE("by default no step and no output shares the bytes of an input") {
  const std::vector inputs{random_floats({8, 16}), random_floats({8, 16}, 2)};
  const std::vector<Body> bodies{
      [](const Values& x) { return add(x[0], x[1]); },
      [](const Values& x) { return x[0]; },
      [](const Values& x) { return reshape(x[1], {-1}); },
      [](const Values& x) { return slice(x[0], 0, 4, 4); },
      [](const Values& x) { return concat({x[0], x[1]}, 0); },
      [](const Values& x) { return concat({x[0], add(x[0], x[1])}, 0); },
      [](const Values& x) { return softmax(concat({x[0], x[1]}, 0), 1); },
      [](const Values& x) {
        return matmul(matmul(x[0], weights(x[0], {16, 40})), weights(x[0], {40, 16}));
      }};
  for (const CompileOptions& options : {CompileOptions{},
                                        {.target = "cortex-m4"},
                                        {.memory = {1 << 20}},
                                        {.memory = {{}, {"x1"}}},
                                        {.memory = {{}, {"y"}}}}) {
    for (const Body& body : bodies) {
      Loaded loaded(compile_body(inputs, body, options));
      check_that_inputs_last(loaded, inputs);
    }
  }
}

TEST_CASE("a few bands win back the RAM of the inputs, and no more") {
  const std::vector inputs{random_floats({1, 32, 32, 3})};
  constexpr std::size_t kTwoLayers = sizeof(float) * 32 * 32 * 16 * 2;
  Loaded loaded(compile_body(inputs, three_layers, {.target = "cortex-m0"}));
  check_that_inputs_last(loaded, inputs);
  CHECK(loaded.plan().arena_bytes() <= kTwoLayers);
  CHECK(loaded.plan().step_count() < 20);
  Loaded whole(compile_body(inputs, three_layers, {.target = "cortex-m0", .memory = {1 << 20}}));
  CHECK(whole.plan().arena_bytes() == kTwoLayers + inputs[0].bytes.size());
  CHECK((loaded.run(inputs) == whole.run(inputs)));
}

TEST_CASE("a model with too little work to pay for bands has none") {
  const Body body = [](const Values& x) { return layer_of(layer_of(layer_of(x[0], 2), 2), 1); };
  CHECK(Loaded(compile_body({random_floats({1, 8, 8, 1})}, body, {.target = "cortex-m4"}))
            .plan()
            .step_count() == 3);
}

TEST_CASE("a budget consumes the inputs only if it cannot be met otherwise") {
  const std::vector inputs{random_floats({1, 32, 32, 8})};
  const Body body = [](const Values& x) { return layer_of(layer_of(x[0], 16), 8); };
  const auto within = [&](std::size_t bytes) {
    return compile_body(inputs, body, {.target = "cortex-m4", .memory = {bytes}});
  };
  Loaded least(within(MemoryOptions::kLeastRam));
  CHECK(least.plan().consumes_inputs());
  CHECK(arena_and_runner(least) < 2 * inputs[0].bytes.size());
  CHECK(Loaded(within(2 * inputs[0].bytes.size())).plan().consumes_inputs());
  // This budget could also be met without bands, by overwriting the input. The compiler must prefer
  // bands that keep the input.
  Loaded banded(within(3 * inputs[0].bytes.size() + 4096));
  check_that_inputs_last(banded, inputs);
  CHECK((banded.run(inputs) == least.run(inputs)));

  // The input and output of a single matmul are live together, so overwriting the input saves no
  // RAM.
  const std::vector row{random_floats({1, 64})};
  Loaded dense(compile_body(row,
                            [](const Values& x) { return matmul(x[0], weights(x[0], {64, 64})); },
                            {.memory = {MemoryOptions::kLeastRam}}));
  check_that_inputs_last(dense, row);
}

}  // namespace
}  // namespace ingot::testing
