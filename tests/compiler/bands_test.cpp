// Tests scheduling in bands, which saves RAM by running a chain of layers a few rows at a time.
// Every schedule must give bit-identical results and keep within its RAM budget.
#include <ingot/self_test.h>

#include <algorithm>

#include "base/random.h"
#include "base/rounding.h"
#include "compiler/emit/plan/assemble.h"
#include "compiler/import/activations.h"
#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"
#include "compiler/program/lower.h"
#include "format/schema.h"
#include "format/write.h"
#include "host/bytes.h"
#include "kernels/catalog/catalog.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

// Generates a random convolutional network, in float32 or int8, with branches and residual
// connections.
class Network {
 public:
  explicit Network(std::uint32_t seed)
      : random_(seed), type_(seed % 2 == 0 ? Type::kFloat32 : Type::kInt8) {}

  Tensor draw_input() {
    const std::int64_t batch = between(1, 4) == 1 ? 2 : 1;
    return numbers({batch, between(1, 6) == 1 ? 1 : between(8, 40), between(5, 36), between(1, 4)});
  }

  void grow(Graph& graph, Value x) {
    for (std::int64_t blocks = between(2, 6); blocks > 0; --blocks) {
      x = block(x);
      if (between(1, 12) == 1) graph.add_output(fmt::format("side{}", blocks), x);
    }
    graph.add_output("y", between(0, 2) != 0 ? global_pooling(x) : x);
  }

 private:
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + random_.up_to(static_cast<std::uint32_t>(high - low));
  }

  Tensor numbers(const Shape& shape) {
    std::vector<double> values(static_cast<std::size_t>(count_elements(shape)));
    for (double& value : values)
      value = static_cast<double>(between(-99, 99)) / (is_float(type_) ? 99 : 1);
    return Tensor::from_numbers(type_, shape, values);
  }

  std::optional<IntegerArithmetic> arithmetic(std::vector<double> scales) const {
    return is_float(type_) ? std::nullopt
                           : std::optional(IntegerArithmetic{3, 0, -5, std::move(scales)});
  }

  // Returns a random window to slide over `x`. With `keeps_size`, the output is as high and wide as
  // `x`. Otherwise the strides and padding vary too, but the output is never empty.
  Window window_for(Value x, bool keeps_size) {
    Window window;
    for (std::size_t axis = 0; axis < 2; ++axis) {
      Sweep& s = window.at(axis);
      const std::int64_t extent = x->shape()[axis + 1];
      if (extent == 1) continue;
      s = {between(1, 5), keeps_size ? 1 : between(1, 2), between(1, 4) == 1 ? 2 : 1};
      pad_to_same(s, extent, between(0, 1) == 0);
      if (!keeps_size && extent > s.span() && between(0, 2) == 0)
        s.before = s.after = between(0, 1) * (s.span() + 1);
    }
    return window;
  }

  Value convolution(Value x, std::int64_t outputs, bool keeps_size) {
    const std::int64_t channels = x->shape()[3];
    const bool is_depthwise = outputs == channels && between(0, 1) == 0;
    const Window window = between(0, 2) == 0 ? Window{} : window_for(x, keeps_size);
    const Shape shape{outputs, window[0].taps, window[1].taps, is_depthwise ? 1 : channels};
    return convolve(x, constant(x, numbers(shape)), nullptr,
                    {window, is_depthwise ? channels : 1, {}, arithmetic({0.004})});
  }

  Value pointwise(Value x, std::int64_t outputs) {
    const Value weights = constant(x, numbers({outputs, 1, 1, x->shape()[3]}));
    return convolve(x, weights, nullptr, {.integer = arithmetic({0.002})});
  }

  static Value repeat_rows(Value x) {
    Shape rows;
    for (std::int64_t row = 0; row < 2 * x->shape()[1]; ++row) rows.push_back(row / 2);
    return pick(x, 1, rows);
  }

  Value activation(Value x) const {
    return is_float(type_) ? elementwise(fn::kTanh, {x})
                           : look_up(x, type_, [](std::int32_t q) { return q * q / 64 - 50; });
  }

  Value sum(Value a, Value b) const {
    const auto integer = arithmetic({0.5, 0.5, 1e-6});
    return integer ? integer_elementwise(a, b, {fn::kAdd, {}, *integer}) : add(a, b);
  }

  Value pooling(Value x, const Window& window) {
    if (between(0, 1) == 0) return pool(x, {fn::kMax, window});
    std::optional<IntegerArithmetic> integer = arithmetic({1.5});
    if (integer && between(0, 1) == 0) integer->rounding = IntegerArithmetic::Rounding::kHalfEven;
    return pool(x, {fn::kMean, window, between(0, 1) == 0, {}, integer});
  }

  Value global_pooling(Value x) {
    if (between(0, 1) == 0) return pooling(x, {{{x->shape()[1]}, {x->shape()[2]}}});
    if (const auto integer = arithmetic({2}))
      return integer_reduce(fn::kMean, x, {1, 2}, true, *integer);
    return reduce(between(0, 1) == 0 ? fn::kMean : fn::kMax, x, {1, 2}, true);
  }

  Value block(Value x) {
    const std::int64_t channels = x->shape()[3];
    const Value wide = activation(convolution(x, between(4, 20), true));
    switch (between(0, 11)) {
      case 0: return sum(convolution(wide, channels, true), x);
      case 1: return sum(convolution(wide, 6, true), convolution(x, 6, true));
      case 2: return concat({convolution(wide, between(1, 5), true), x}, 3);
      case 3: return pooling(wide, window_for(wide, false));
      case 4: return sum(wide, global_pooling(wide));
      case 5: return concat({x, convolution(wide, channels, true)}, 1);
      case 6:
        return pad(slice(wide, 2, 0, (wide->shape()[2] + 1) / 2), {0, between(0, 1), 1, 0},
                   {0, 0, 0, between(0, 2)}, scalar(x, 1));
      case 7: return concat({wide, activation(wide)}, between(0, 2) == 0 ? 0 : 2);
      case 8:
        return pooling(
            pad(wide, {0, between(0, 3), 0, 0}, {0, between(0, 2), between(0, 1), 0}, scalar(x, 1)),
            {{{1, 2}, {1, 2}}});
      case 9: return convolution(pick(repeat_rows(wide), 2, {0, wide->shape()[2] - 1, 0}), 3, true);
      // Two 1 x 1 convolutions, of which the second is a deep matmul that sums over 300 channels.
      case 10: return x->count() > 1500 ? x : pointwise(pointwise(x, 300), 20);
      default: return convolution(wide, wide->shape()[3], false);
    }
  }

  Random random_;
  Type type_;
};

// Compiles `graph` to a reference plan in which no two tensors share any bytes of the arena.
Compiled without_reuse(Graph& graph, const Target& target) {
  optimize(graph, Target());
  const Program program = lower(graph, target);
  Placement placement;
  for (const Buffer& buffer : program.buffers) {
    placement.offsets.push_back(placement.arena_bytes);
    if (buffer.is_in_arena()) placement.arena_bytes += round_up(buffer.bytes, kAlignment);
  }
  return {serialize_plan(assemble_alone(program, placement, target))};
}

// Returns whether every step's self-test fingerprint covers some of the step's output. A
// fingerprint whose `run_bytes` exceeds the size of the output would cover nothing.
bool digests_every_step(const Plan& plan) {
  for (std::size_t i = 0; plan.has_self_test() && i < plan.step_count(); ++i) {
    if (at(plan.root().self_test()->steps(), i).run_bytes() >
        at(plan.root().steps(), i).output()->bytes())
      return false;
  }
  return true;
}

TEST_CASE("every schedule of a random network gives the bits of a plan that reuses nothing") {
  std::size_t halved = 0;
  std::size_t accumulated = 0;
  constexpr std::uint32_t kSeeds = 60;
  const char* more = std::getenv("INGOT_SEEDS");
  for (std::uint32_t seed = 1; seed <= (more != nullptr ? std::stoul(more) : kSeeds); ++seed) {
    CAPTURE(seed);
    const std::string target = seed % 4 < 2 ? "cortex-m4" : "host";
    const Tensor input = Network(seed).draw_input();
    const auto grow = [&](Graph& graph) -> Graph& {
      Network network(seed);
      network.grow(graph, graph.add_input("x", {input.type, network.draw_input().shape}));
      return graph;
    };
    Graph plain(evaluate);
    const std::vector<Tensor> expected =
        Loaded(without_reuse(grow(plain), find_target(target))).run({input});
    const auto arena_of = [&](std::optional<std::size_t> ram_bytes, bool is_external = false) {
      Graph graph(evaluate);
      Loaded loaded(compile(grow(graph), {.target = target,
                                          .memory = {ram_bytes, {}, is_external},
                                          .self_test = ram_bytes == MemoryOptions::kLeastRam}));
      CHECK((loaded.run({input}) == expected));
      CHECK((!loaded.plan().has_self_test() || self_test(loaded.runner())));
      CHECK(digests_every_step(loaded.plan()));
      accumulated += std::ranges::count_if(loaded.kernels(), [](const std::string& name) {
        return find_entry(name)->function == "accumulate";
      });
      return loaded.plan().arena_bytes();
    };
    const std::size_t usual = arena_of(std::nullopt);
    const std::size_t least = arena_of(MemoryOptions::kLeastRam);
    const std::size_t between = (usual + least) / 2;
    CHECK(least <= usual);
    CHECK(arena_of(between + Runner::size_bytes(find_target(target).pointer_bytes)) <= between);
    if (seed % 3 == 0) arena_of(MemoryOptions::kLeastRam, true);
    halved += 2 * least <= usual ? 1 : 0;
  }
  CHECK(halved >= kSeeds / 4);
  CHECK(accumulated != 0);
}

Value wide_in_the_middle(const Values& x) {
  const auto layer = [&](Value image, const char* name, std::int64_t outputs) {
    x[0]->graph->set_name(name);
    const Value weights = constant(image, random_floats({outputs, 3, 3, image->shape()[3]}));
    return convolve(image, weights, nullptr, {{{{3, 1, 1, 1, 1}, {3, 1, 1, 1, 1}}}});
  };
  return reduce(fn::kMean, layer(layer(x[0], "widen", 16), "mix", 8), {1, 2}, false);
}

TEST_CASE("a budget is met by the fewest bands, or refused with the least that can be") {
  const std::vector<Tensor> input{random_floats({1, 40, 40, 1})};
  const auto within = [&](std::optional<std::size_t> bytes) {
    return Loaded(compile_body(input, wide_in_the_middle,
                               {.target = "cortex-m4", .memory = {bytes}, .format = 1}));
  };
  const auto ram_of = [](const Loaded& loaded) {
    return loaded.plan().arena_bytes() + Runner::size_bytes(4);
  };
  const std::size_t usual = ram_of(within(1 << 30));
  const std::size_t least = ram_of(within(MemoryOptions::kLeastRam));
  CHECK(least < usual / 8);
  CHECK(within(usual).plan().step_count() == 3);
  CHECK(within(usual - 1).plan().step_count() < within(usual / 3).plan().step_count());
  CHECK(within(usual / 3).plan().step_count() < within(least).plan().step_count());
  check_mentions(error_of([&] { within(least - 1); }),
                 {fmt::format("does not fit in {} bytes of RAM. The least is {}", least - 1, least),
                  "live at '"});
  // The mean adds more elements than fit in one chunk of the reduce kernel, and must still be
  // bit-identical in bands. Bands must also not compute any part of a convolution twice.
  CHECK((within(least).run(input) == within(usual).run(input)));
  const auto products = [](const Loaded& loaded) {
    std::uint64_t work = 0;
    for (std::size_t i = 0; i < loaded.plan().step_count(); ++i)
      work +=
          entry_of(*loaded.plan().step(i).kernel).family == "conv" ? loaded.plan().step_work(i) : 0;
    return work;
  };
  CHECK(products(within(least)) == products(within(usual)));
}

TEST_CASE("attention in bands has the bits of the whole") {
  const std::vector inputs{random_floats({40, 32}), random_floats({64, 32}, 2)};
  const Body attend = [](const Values& x) {
    return matmul(softmax(matmul(x[0], x[1], nullptr, {.b_is_transposed = true}), 1), x[1]);
  };
  Loaded banded(compile_body(inputs, attend, {.memory = {MemoryOptions::kLeastRam}}));
  CHECK(banded.plan().step_count() > 3);
  CHECK((banded.run(inputs) == Loaded(compile_body(inputs, attend)).run(inputs)));
}

TEST_CASE("a chain neither waits for nor cuts up a concatenation that holds an input") {
  const std::vector inputs{random_floats({1, 24, 8, 4}), random_floats({1, 8, 24, 4}, 2)};
  const auto smooth = [](Value x) {
    return reduce(fn::kMean, pool(x, {fn::kMax, {{{3, 1, 1, 1, 1}, {3, 1, 1, 1, 1}}}}), {1, 2},
                  false);
  };
  const std::vector<Body> parts{
      [](const Values& x) { return slice(x[0], 1, 0, 3, 2); },
      [](const Values& x) { return slice(x[0], 1, 0, 2); },
      [](const Values& x) { return transpose(x[1], AxisList{0, 2, 1, 3}); }};
  for (const Body& part : parts) {
    for (const bool is_first : {false, true}) {
      const Body body = [&](const Values& x) {
        return smooth(concat(is_first ? Values{x[0], part(x)} : Values{part(x), x[0]}, 1));
      };
      check_against_folding(inputs, body);
      check_against_folding(inputs, body, {.memory = {MemoryOptions::kLeastRam}});
    }
  }
}

TEST_CASE("an output grows into the rows of the input that are consumed") {
  const Body smooth = [](const Values& x) {
    return pool(x[0], {fn::kMean, {{{3, 1, 1, 1, 1}, {3, 1, 1, 1, 1}}}});
  };
  const Tensor image = random_floats({1, 32, 8, 4});
  const CompileOptions options{.target = "cortex-m4", .memory = {MemoryOptions::kLeastRam}};
  check_against_folding({image}, smooth, options);
  CHECK(Loaded(compile_body({image}, smooth, options)).plan().arena_bytes() ==
        image.bytes.size() / 32 * 34);
}

}  // namespace
}  // namespace ingot::testing
