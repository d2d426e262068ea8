// Tests running plans on the Vulkan backend: submits, steps that fall back to the CPU, bad indices,
// device failures and very large steps.
#include <doctest/doctest.h>

#include <numeric>

#include "format/schema.h"
#include "runtime/vulkan/interface.h"
#include "tests/vulkan/faults.h"
#include "tests/vulkan/rig.h"
#include "tests/vulkan/steps.h"

namespace ingot::testing {
namespace {

// A fixture whose `count` adds steps that each increment four numbers by a table look-up. The
// numbers alternate between two buffers. The table has no entry for 9, so incrementing 9 is an
// index error.
struct Counter {
  void count(int steps) {
    for (int i = 0; i < steps; ++i) {
      add_lookup(plan, successors, output, spare);
      std::swap(output, spare);
    }
  }

  PlanBuilder plan;
  fb::Operand successors = plan.constant(ints({1, 2, 3, 4, 5, 6, 7, 8, 9}));
  fb::Operand input = plan.reserve(16);
  fb::Operand output = input;
  fb::Operand spare = plan.reserve(16, fb::Region::State);
  Faults faults;
};

TEST_CASE_FIXTURE(Counter, "a plan with a shader for every step is one submit a run") {
  count(5);
  Rig rig(plan.for_vulkan(), Faults::options());
  for (const int first : {0, 3}) {
    rig.write(input, ints({first, 1, 2, 3}));
    REQUIRE(rig.runner().run());
    CHECK(rig.read(output) == ints({first + 5, 6, 7, 8}));
  }
  CHECK(faults.count("vkQueueSubmit") == 2);
  CHECK(rig.backend().steps_run() == 10);
  CHECK(!rig.backend().device_name().empty());
}

TEST_CASE_FIXTURE(Counter, "steps without a shader run on the CPU between segments") {
  count(2);
  add_reversal(plan, output, spare);
  std::swap(output, spare);
  count(3);
  Rig rig(plan.for_vulkan(), Faults::options());
  // Runs the six steps in two calls, split at every possible point. `cut` = 0 runs them all in one
  // call.
  for (std::uint32_t cut = 0; cut < 6; ++cut) {
    CAPTURE(cut);
    const int first = static_cast<int>(cut % 4);
    rig.write(input, ints({first, 1, 2, 3}));
    REQUIRE(rig.runner().run_steps({0, cut}));
    REQUIRE(rig.runner().run_steps({cut, 6}));
    CHECK(rig.read(output) == ints({8, 7, 6, first + 5}));
    CHECK(rig.backend().steps_run() == 5 * (cut + 1));
  }
}

TEST_CASE_FIXTURE(Counter, "a step may read what the CPU and the GPU have each written part of") {
  const fb::Operand whole = plan.reserve(32);
  add_lookup(plan, successors, input, {whole.offset() + 16, 16, whole.region()});
  output = plan.reserve(32);
  add_lookup(plan, successors, whole, output);
  Rig rig(plan.for_vulkan(), Faults::options());
  rig.write(input, ints({4, 5, 6, 7}));
  rig.write(whole, ints({0, 1, 2, 3, 99, 99, 99, 99}));
  REQUIRE(rig.runner().run());
  CHECK(rig.read(output) == ints({1, 2, 3, 4, 6, 7, 8, 9}));
  CHECK(rig.backend().steps_run() == 2);
}

TEST_CASE_FIXTURE(Counter, "a bad index is reported at its step, wherever that is in a segment") {
  count(5);
  Rig rig(plan.for_vulkan(), Faults::options());
  for (const int bad_step : {0, 1, 3, 4}) {
    CAPTURE(bad_step);
    faults.calls.clear();
    rig.write(input, ints({0, 9 - bad_step, 0, 0}));
    const Status status = rig.runner().run();
    CHECK(status.code == Code::kIndexOutOfRange);
    CHECK(status.step == bad_step);
    CHECK(status.value == 9);
    CHECK(faults.count("vkQueueSubmit") <= 2);
  }
  const std::uint64_t before = rig.backend().steps_run();
  rig.write(input, ints({0, 1, 2, 3}));
  REQUIRE(rig.runner().run());
  CHECK(rig.read(output) == ints({5, 6, 7, 8}));
  CHECK(rig.backend().steps_run() == before + 5);
}

TEST_CASE_FIXTURE(Counter, "the CPU takes over when the device fails in mid-run") {
  count(4);
  Rig rig(plan.for_vulkan(), Faults::options());
  rig.write(input, ints({0, 1, 2, 3}));
  REQUIRE(rig.runner().run_steps({0, 1}));
  std::string expected;
  SUBCASE("lost") {
    faults.fail = [](const auto& call) {
      return call == "vkQueueSubmit" ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
    };
    expected = "vkQueueSubmit: the device was lost (VkResult -4)";
  }
  SUBCASE("hung") {
    faults.fail = [](const auto& call) {
      return call == "vkWaitForFences" ? VK_TIMEOUT : VK_SUCCESS;
    };
    expected = "vkWaitForFences: the wait timed out (VkResult 2)";
  }
  REQUIRE(rig.runner().run_steps({1, 4}));
  faults.fail = nullptr;
  CHECK(rig.read(output) == ints({4, 5, 6, 7}));
  CHECK(rig.backend().steps_run() == 1);
  CHECK(std::string(rig.backend().reason()) == expected);
}

TEST_CASE_FIXTURE(Counter, "a copy with gaps keeps the bytes between its own") {
  const fb::Operand bytes = plan.reserve(8);
  const fb::CopyT every_other{.axes = {{3, 4, 2, 0}}, .element_bytes = 1};
  plan.add_step(kernels::copy, serialize_params(every_other), {input},
                {bytes.offset() + 1, 5, bytes.region()});
  Rig rig(plan.for_vulkan(), Faults::options());
  rig.write(input, ints({1, 2, 3, 4}));
  rig.write(bytes, ints({0x0D0C0B0A, 0x11100F0E}));
  REQUIRE(rig.runner().run());
  CHECK(rig.read(bytes) == ints({0x020C010A, 0x1110030E}));
  CHECK(rig.backend().steps_run() == 1);
}

TEST_CASE("a step may have more groups than fit one axis") {
  std::vector<std::int32_t> table(1000);
  std::iota(table.begin(), table.end(), 1);
  std::vector<std::int32_t> indices(std::size_t{64} * (vulkan::kMaxGroups + 1) + 5);
  std::vector<std::int32_t> expected(indices.size());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    indices[i] = static_cast<std::int32_t>(i % 997);
    expected[i] = indices[i] + 1;
  }
  PlanBuilder plan;
  const fb::Operand input = plan.reserve(4 * indices.size());
  const fb::Operand output = plan.reserve(input.bytes());
  add_lookup(plan, plan.constant(to_bytes(table)), input, output);
  Rig rig(plan.for_vulkan());
  REQUIRE(at(rig.runner().plan().root().steps(), 0).dispatch()->groups_y() == 2);
  rig.write(input, to_bytes(indices));
  REQUIRE(rig.runner().run());
  CHECK(rig.backend().steps_run() == 1);
  CHECK((rig.read(output) == to_bytes(expected)));
}

TEST_CASE("no sum is cut short by a driver's limit on iterations") {
  constexpr VulkanOptions kShared{.uses_shared_memory = true};
  // Each `k` is the largest that stays within the limit on loop iterations: for the shared-memory
  // shader with one row, for that shader with many rows, and for any matmul shader.
  for (const auto& [m, k] : {std::pair(1U, 24'952U), {32U, 30'824U}, {5U, 65'533U}}) {
    CAPTURE(k);
    PlanBuilder plan;
    const fb::Operand output = add_product_of_ones(plan, m, 3, k);
    Rig rig(plan.for_vulkan(kShared));
    CHECK((plan.for_vulkan(kShared) == plan.for_vulkan()) == (k == 65'533));
    REQUIRE(rig.runner().run());
    CHECK(rig.backend().steps_run() == 1);
    CHECK(rig.read(output) == to_bytes(std::vector(std::size_t{3} * m, static_cast<float>(k))));
  }
}

}  // namespace
}  // namespace ingot::testing
