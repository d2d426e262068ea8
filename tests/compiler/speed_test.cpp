// Tests the optimisations that only affect speed (fused residuals, Winograd convolution,
// elementwise chains and cache-sized bands), and running on several threads.
#include <ingot/self_test.h>
#include <ingot/thread_pool.h>

#include "compiler/ops/ops.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

Value convolution(Value x, std::int64_t outputs, std::int64_t taps, std::int64_t before,
                  std::int64_t groups = 1) {
  const Sweep sweep{.before = before, .after = taps / 2};
  const std::int64_t inputs = x->shape()[3] / groups;
  const Value weights = multiply(constant(x, random_floats({outputs, taps, taps, inputs}, 2)),
                                 scalar(x, 1 / std::sqrt(taps * taps * inputs)));
  return convolve(x, weights, constant(x, random_floats({outputs}, 3)),
                  {.window = {sweep, sweep}, .groups = groups});
}

TEST_CASE("a residual and the activation after it join the product") {
  const std::vector<Tensor> inputs{random_floats({1, 5, 6, 20})};
  for (const std::int64_t taps : {1, 3}) {
    const Body block = [&](const Values& x) {
      return clamp(add(x[0], convolution(x[0], 20, taps, taps / 2)), {0, 1});
    };
    CHECK(check_against_folding(inputs, block) == Names{taps == 1 ? "matmul_f32" : "conv_f32"});
  }
  const Body after_activation = [](const Values& x) {
    return add(x[0], clamp(convolution(x[0], 20, 3, 1), {0, 1}));
  };
  CHECK(check_against_folding(inputs, after_activation) ==
        Names{"conv_f32", "elementwise_add_f32"});
}

TEST_CASE("a large 3 x 3 convolution becomes Winograd's three steps, unless that is unwanted") {
  const Names three{"conv_winograd2_in_f32", "matmul_f32", "conv_winograd2_out_f32"};
  const Body block = [](const Values& x) {
    return clamp(add(x[0], convolution(x[0], 35, 3, 1)), {-1, 1});
  };
  const std::vector<Tensor> inputs{random_floats({2, 9, 14, 35})};
  CHECK(check_against_folding(inputs, block) == three);
  CHECK(check_against_folding(
            inputs, [](const Values& x) { return convolution(x[0], 50, 3, 0); }) == three);
  CHECK(check_against_folding(inputs, block, {.winograd_tile = 4}) ==
        Names{"conv_winograd_in_f32", "matmul_f32", "conv_winograd_out_f32"});
  for (const CompileOptions& options : {CompileOptions{.winograd = false},
                                        {.format = 1},
                                        {.target = "cortex-m4"},
                                        {.memory = {1 << 20}},
                                        {.vulkan = VulkanOptions()}})
    CHECK(check_against_folding(inputs, block, options) == Names{"conv_f32"});
}

TEST_CASE("Winograd's method goes through a large image, or many small ones, a slab at a time") {
  const Body block = [](const Values& x) { return add(x[0], convolution(x[0], 32, 3, 1)); };
  const Body unpadded = [](const Values& x) { return convolution(x[0], 33, 3, 0); };
  for (const Shape& shape : {Shape{2, 45, 37, 32}, Shape{15, 8, 8, 32}}) {
    for (const std::uint32_t tile : {2, 4}) {
      for (const Body& body : {block, unpadded})
        CHECK(check_against_folding({random_floats(shape)}, body, {.winograd_tile = tile}).size() >
              3);
    }
  }
  const Tensor image = random_floats({1, 96, 96, 32});
  const Loaded loaded(compile_body({image}, block, {.self_test = false}));
  CHECK(loaded.kernels()[0] == "conv_winograd2_in_f32");
  CHECK(loaded.plan().arena_bytes() < 2.25 * image.bytes.size());
}

TEST_CASE("by default a wild pixel changes no output whose window does not hold it") {
  constexpr std::int64_t kSide = 12;
  constexpr std::int64_t kChannels = 64;
  const Tensor image = random_floats({1, kSide, kSide, kChannels});
  const Compiled compiled =
      compile_body({image}, [](const Values& x) { return convolution(x[0], kChannels, 3, 1); });
  for (const Isa isa : {Isa::kPortable, best_isa()}) {
    Loaded loaded(compiled, isa);
    REQUIRE(loaded.kernels().size() == 3);
    const std::vector<double> calm = loaded.run({image})[0].numbers();
    for (const double wild : {65535.0, 3e38, double{INFINITY}, double{NAN}}) {
      // The extreme pixel is put at each position within a 2 x 2 Winograd tile, and in a corner of
      // the image.
      for (const auto [y, x] : {std::array{4, 4}, {4, 5}, {5, 4}, {5, 5}, {0, 11}}) {
        std::vector<double> pixels = image.numbers();
        pixels[(y * kSide + x) * kChannels] = wild;
        const std::vector<double> got =
            loaded.run({Tensor::from_numbers(image.type, image.shape, pixels)})[0].numbers();
        std::size_t misplaced = 0;
        for (std::int64_t i = 0; i < std::ssize(got); ++i) {
          const bool holds_it =
              std::abs(i / kChannels / kSide - y) <= 1 && std::abs(i / kChannels % kSide - x) <= 1;
          misplaced += holds_it != (got[i] != calm[i]);
        }
        CHECK(misplaced == 0);
      }
    }
  }
}

TEST_CASE("elementwise steps on a large tensor are chained, but no sum follows an approximation") {
  const Body gelu = [](const Values& x) {
    const Value curve = elementwise(fn::kErf, {divide(x[0], scalar(x[0], 1.414))});
    return multiply(multiply(x[0], add(curve, x[1])), scalar(x[0], 0.5));
  };
  CHECK(check_against_folding({random_floats({9, 1000}), random_floats({9, 1})}, gelu) ==
        Names(2, "elementwise_chain_f32"));
  CHECK(check_against_folding({random_floats({9, 10}), random_floats({9, 1})}, gelu).size() == 5);
}

TEST_CASE("a chain of large layers runs in bands that fit the cache") {
  const Body block = [](const Values& x) {
    return convolution(convolution(convolution(x[0], 96, 1, 0), 96, 3, 1, 96), 4, 1, 0);
  };
  const std::vector<Tensor> inputs{random_floats({1, 80, 80, 4})};
  Loaded banded(compile_body(inputs, block));
  Loaded whole(compile_body(inputs, block, {.memory = {1 << 30}}));
  CHECK(2 * banded.plan().arena_bytes() < whole.plan().arena_bytes());
  CHECK(banded.run(inputs)[0].bytes == whole.run(inputs)[0].bytes);
}

struct Shared {
  explicit Shared(const Plan& plan, std::uint32_t threads)
      : stacks((threads - 1) * kStackBytes),
        pool(stacks, kStackBytes),
        arena(plan.arena_bytes()),
        runner(*Runner::create(plan, {.arena = arena, .threads = &pool})) {
    REQUIRE(pool.count() == threads);
  }

  // Each thread's stack is far larger than the kernels need, because the sanitizers use much more.
  static constexpr std::size_t kStackBytes = 2 << 20;
  Bytes stacks;
  ThreadPool pool;
  Bytes arena;
  Runner runner;
};

TEST_CASE("results do not depend on the number of threads") {
  const Body network = [](const Values& x) {
    const Value first =
        convolution(convolution(convolution(x[0], 40, 5, 2), 40, 3, 1), 40, 3, 1, 40);
    const Value rows = reshape(pool(first, {fn::kMax, {Sweep{2, 2}, Sweep{2, 2}}}), {-1, 40});
    const Value scores = softmax(matmul(rows, swap_last_axes(rows)), 1);
    return matmul(swap_last_axes(matmul(scores, rows)),
                  constant(x[0], random_floats({scores->shape()[0], 300})));
  };
  const std::vector<Tensor> inputs{random_floats({1, 30, 26, 3})};
  const Bytes expected = Loaded(compile_body(inputs, network)).run(inputs)[0].bytes;
  const Loaded loaded(compile_body(inputs, network, {.threads = 5}));
  CHECK(loaded.plan().threads() == 5);
  for (const std::uint32_t threads : {1, 2, 3, 7}) {
    Shared shared(loaded.plan(), threads);
    CHECK(self_test(shared.runner));
    REQUIRE(shared.runner.set_input(0, Type::kFloat32, inputs[0].bytes));
    REQUIRE(shared.runner.run());
    CHECK(to_bytes(shared.runner.output_bytes(0)) == expected);
  }
}

TEST_CASE("threads report the fault that one would have met first") {
  Integers indices(40'000);
  const Loaded loaded(compile_body(
      {Tensor::of({40'000}, indices)},
      [](const Values& x) { return gather(constant(x[0], random_floats({5})), x[0], 0); },
      {.threads = 4}));
  indices[15'000] = 7;
  indices[39'000] = 8;
  Shared shared(loaded.plan(), 4);
  REQUIRE(shared.runner.set_input(0, indices));
  CHECK(shared.runner.run().value == 7);
}

}  // namespace
}  // namespace ingot::testing
