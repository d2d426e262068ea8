// Tests how `Runner` converts real numbers for ports of each type, on a plan whose output is its
// input.
#include <cmath>
#include <vector>

#include "tests/runtime/sample.h"

namespace ingot::testing {
namespace {

using Floats = std::array<float, 4>;

fb::PlanT echo_plan(Type type, float scale, std::int32_t zero_point) {
  fb::PlanT plan = sample_plan();
  plan.steps.clear();
  const auto bytes = static_cast<std::uint32_t>(4 * element_bytes(type));
  for (const auto* ports : {&plan.inputs, &plan.outputs}) {
    fb::PortT& port = *ports->front();
    port.type = static_cast<std::uint8_t>(type);
    port.shape = {2, 2};
    port.data = {0, bytes, fb::Region::Arena};
    port.scale = scale;
    port.zero_point = zero_point;
  }
  return plan;
}

struct Echo {
  explicit Echo(Type type, float scale = 0, std::int32_t zero_point = 0)
      : flash(echo_plan(type, scale, zero_point)) {}

  Floats operator()(const Floats& values) {
    Floats result{};
    REQUIRE(runner.set_input_floats(0, values));
    REQUIRE(runner.get_output_floats(0, result));
    return result;
  }

  Flash flash;
  alignas(kAlignment) std::array<std::byte, kSampleArenaBytes> arena{};
  Runner runner = *Runner::create(*flash.open(), {.arena = arena});
};

TEST_CASE("real numbers are quantised with ties to even, and saturate") {
  const Floats x{0.25F, 0.75F, -INFINITY, 1e30F};
  Echo bytes(Type::kInt8, 0.5F, -3);
  CHECK(bytes(x) == Floats{0, 1, -62.5F, 65});
  const auto raw = bytes.runner.output<std::int8_t>(0);
  CHECK(std::vector(raw.begin(), raw.end()) == std::vector<std::int8_t>{-3, -1, -128, 127});
  CHECK(Echo(Type::kUint8, 0.5F, 128)(x) == Floats{0, 1, -64, 63.5F});
  CHECK(Echo(Type::kInt16, 0.5F)(x) == Floats{0, 1, -16384, 16383.5F});
  CHECK(Echo(Type::kUint16, 0.5F, 2)(x) == Floats{0, 1, -1, 32766.5F});
  CHECK(Echo(Type::kInt32, 0.5F)(x) == Floats{0, 1, -0x1p30F, 0x1p30F});
  CHECK(Echo(Type::kFloat16)({0.25F, 2049, -1e30F, 3}) == Floats{0.25F, 2048, -INFINITY, 3});
  CHECK(Echo(Type::kFloat32)(x) == x);
}

TEST_CASE("real numbers that do not fit a port are refused, and nothing is written") {
  Echo echo(Type::kInt8, 1);
  Runner& runner = echo.runner;
  const Floats kept{1, 2, 3, 4};
  CHECK(echo(kept) == kept);
  std::array<float, 5> longer{0, 0, 0, 0, 9};
  CHECK(runner.set_input_floats(0, Floats{0, 0, 0, NAN}).code == Code::kInputIsNan);
  CHECK(runner.set_input_floats(0, longer).code == Code::kWrongInputSize);
  CHECK(runner.set_input_floats(1, kept).code == Code::kNoSuchInput);
  const std::span inside(reinterpret_cast<float*>(echo.arena.data()), 4);
  CHECK(runner.set_input_floats(0, inside).code == Code::kMemoryOverlaps);
  CHECK(runner.get_output_floats(0, inside).code == Code::kMemoryOverlaps);
  CHECK(runner.get_output_floats(0, std::span(longer).first(3)).code == Code::kWrongBuffer);
  CHECK(runner.get_output_floats(1, longer).code == Code::kIndexOutOfRange);
  CHECK(runner.get_output_floats(0, longer));
  CHECK(longer == std::array<float, 5>{1, 2, 3, 4, 9});

  Echo samples(Type::kInt16);
  CHECK(samples.runner.set_input_floats(0, kept).code == Code::kWrongInputType);
  CHECK(samples.runner.get_output_floats(0, longer).code == Code::kWrongBuffer);
}

}  // namespace
}  // namespace ingot::testing
