// Tests that the backend notices when a GPU job is killed without any error from the driver, and
// that the results and the state stay correct.
#include <doctest/doctest.h>
#include <ingot/self_test.h>

#include "tests/frozen/files.h"
#include "tests/vulkan/rig.h"
#include "tests/vulkan/steps.h"
#include "tests/vulkan/watchdog.h"

namespace ingot::testing {
namespace {

using enum Watchdog::Kill;

// The number of elements in each tensor. It is large enough that every step and every transfer has
// several workgroups.
constexpr std::uint32_t kCounters = 1024;

Bytes all_equal(int value) { return to_bytes(std::vector<std::int32_t>(kCounters, value)); }

// A plan that counts its runs in its state, and outputs the squares of that count and of its input.
// With `has_cpu_step`, a step on the CPU splits it into two GPU segments. Otherwise the whole plan
// runs on the device, and the state stays there.
struct WideTally {
  explicit WideTally(bool has_cpu_step) {
    const fb::Operand counts = plan.reserve(4 * kCounters, fb::Region::State);
    const fb::Operand next = plan.reserve(4 * kCounters);
    const fb::Operand squares = plan.constant(ints({0, 1, 4, 9, 16, 25, 36}));
    add_lookup(plan, plan.constant(ints({1, 2, 3, 4, 5, 6})), counts, next);
    if (has_cpu_step) {
      add_reversal(plan, next, counts);
    } else {
      add_lookup(plan, plan.constant(ints({0, 1, 2, 3, 4, 5, 6})), next, counts);
    }
    add_lookup(plan, squares, counts, output_half(0));
    add_lookup(plan, squares, input, output_half(1));
    plan.add_ports(input, output);
    bytes = plan.for_vulkan();
  }

  fb::Operand output_half(std::uint32_t i) const {
    return {output.offset() + i * input.bytes(), input.bytes(), output.region()};
  }

  Code run(Rig& rig, int count, int x) const {
    rig.write(input, all_equal(x));
    const Status status = rig.runner().run();
    if (status) {
      CHECK((rig.read(output_half(0)) == all_equal(count * count)));
      CHECK((rig.read(output_half(1)) == all_equal(x * x)));
    }
    return status.code;
  }

  // Runs a scenario in which job number `victim` is killed, and checks the results. The scenario is
  // a first run, one run in each half of the double-buffered state (the second with a bad index),
  // and a last run followed by `sync_state`. Returns false if it had too few jobs to reach
  // `victim`.
  bool survives(std::uint32_t victim, Watchdog::Kill kill, bool is_staged) const {
    INFO("job ", victim, ", kill ", static_cast<int>(kill), ", staged ", is_staged);
    const Watchdog watchdog(victim, kill);
    Rig rig(bytes, Watchdog::options(is_staged), /*needs_device=*/false);
    bool is_lost = false;
    const auto expect = [&](Code found, Code expected) {
      is_lost = is_lost || (kill == kForGood && found == Code::kStateLost);
      CHECK(found == (is_lost ? Code::kStateLost : expected));
    };
    expect(run(rig, 1, 5), Code::kOk);
    expect(run(rig, 2, 6), Code::kOk);
    expect(run(rig, 3, 7), Code::kIndexOutOfRange);
    expect(run(rig, 4, 1), Code::kOk);
    expect(rig.runner().sync_state().code, Code::kOk);
    if (is_lost) {
      rig.runner().reset();
      CHECK(run(rig, 1, 2) == Code::kOk);
    } else {
      CHECK((rig.read({0, 4 * kCounters, fb::Region::State}) == all_equal(4)));
    }
    // The backend must give up the device if and only if a job was killed. The exception is a
    // staged copy of the status buffer, which can be cut short or repeated without harm.
    if (!watchdog.has_struck() || !is_staged || (kill != kHalfOfJob && kill != kAndRestart))
      CHECK(rig.backend().in_use() == !watchdog.has_struck());
    CHECK((rig.backend().in_use() ||
           rig.backend().reason().starts_with("the device did not complete ")));
    return watchdog.has_struck();
  }

  // Calls `survives` for every `stride`-th job, each time with a new backend.
  void sweep(Watchdog::Kill kill, bool is_staged, std::uint32_t stride = 1) const {
    std::uint32_t victim = 0;
    while (survives(victim, kill, is_staged)) victim += stride;
    CHECK(victim > 10);
  }

  PlanBuilder plan;
  fb::Operand input = plan.reserve(4 * kCounters);
  fb::Operand output = plan.reserve(8 * kCounters);
  Bytes bytes;
};

TEST_CASE("whichever job of a whole run is killed, the results and the state are right") {
  const WideTally tally(/*has_cpu_step=*/false);
  tally.sweep(kJob, /*is_staged=*/false);
  tally.sweep(kHalfOfJob, /*is_staged=*/true);
  tally.sweep(kJob, /*is_staged=*/true, 7);
  tally.sweep(kAndRestart, /*is_staged=*/false, 5);
  tally.sweep(kRestOfSubmit, /*is_staged=*/false, 4);
}

TEST_CASE("whichever job of a segment is killed, the results and the state are right") {
  const WideTally tally(/*has_cpu_step=*/true);
  tally.sweep(kHalfOfJob, /*is_staged=*/false);
  tally.sweep(kJob, /*is_staged=*/true, 7);
}

TEST_CASE("if the device never works again, the state is right or is said to be lost") {
  const WideTally tally(/*has_cpu_step=*/false);
  tally.sweep(kForGood, /*is_staged=*/false, 3);
  tally.sweep(kForGood, /*is_staged=*/true, 11);
}

TEST_CASE("a killed job is noticed in the shaders of released plans") {
  for (const std::filesystem::path& path : frozen(".vulkan.plan")) {
    CAPTURE(path.string());
    const Watchdog watchdog(0, kHalfOfJob);
    Rig rig(contents_of(path), Watchdog::options(/*is_staged=*/false));
    CHECK(self_test(rig.runner()));
    CHECK(rig.backend().reason() ==
          "the device did not complete step 0, though its driver reported no error");
  }
}

TEST_CASE("a staged transfer may have many rows of workgroups, and ends that are not aligned") {
  std::vector<std::int32_t> indices(200'003);
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = static_cast<std::int32_t>(i % 7);
  PlanBuilder plan;
  const fb::Operand input = plan.reserve(4 * indices.size(), fb::Region::Arena, 4);
  const fb::Operand output = plan.reserve(input.bytes(), fb::Region::Arena, 12);
  add_lookup(plan, plan.constant(ints({0, 1, 2, 3, 4, 5, 6})), input, output);
  Rig rig(plan.for_vulkan(), {.accept_software = true, .always_stage = true});
  rig.write(input, to_bytes(indices));
  REQUIRE(rig.runner().run());
  CHECK(rig.backend().steps_run() == 1);
  CHECK((rig.read(output) == to_bytes(indices)));
}

}  // namespace
}  // namespace ingot::testing
