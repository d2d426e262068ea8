// Tests where the Vulkan backend puts barriers, and what it uploads. The backend binds whole
// regions, so the validation layer sees every dispatch as a write, and the layer does not report a
// write after a write. So only these tests would notice a missing barrier.
#include "runtime/vulkan/schedule.h"

#include <doctest/doctest.h>

#include "tests/vulkan/steps.h"

namespace ingot::testing {
namespace {

struct FourBuffers {
  std::vector<vulkan::ScheduledStep> schedule() const {
    const Bytes bytes = plan.for_vulkan();
    const Plan opened = open_plan(bytes);
    std::vector<vulkan::ScheduledStep> steps(opened.step_count());
    vulkan::schedule(opened, steps);
    return steps;
  }
  void add(fb::Operand from, fb::Operand to) { add_lookup(plan, table, from, to); }
  // Returns the schedule as text, with '.' for each step and '|' for each barrier. For example,
  // ".|." is two steps with a barrier between them.
  std::string barriers() const {
    std::string text;
    for (const auto& step : schedule()) text += step.needs_barrier ? "|." : ".";
    return text;
  }

  PlanBuilder plan;
  fb::Operand table = plan.constant(ints({0}));
  fb::Operand a = plan.reserve(16), b = plan.reserve(16), c = plan.reserve(16);
  // `d` has the same offset as `a`, but in another region, so the two do not conflict.
  fb::Operand d = plan.reserve(16, fb::Region::State);
};

TEST_CASE_FIXTURE(FourBuffers, "a barrier stands between steps that conflict") {
  add(a, b);
  SUBCASE("read after write") { add(b, c); }
  SUBCASE("write after read") { add(c, a); }
  SUBCASE("write after write") { add(c, b); }
  SUBCASE("in part") { add({b.offset() + 12, 4, b.region()}, {c.offset(), 4, c.region()}); }
  CHECK(barriers() == ".|.");
}

TEST_CASE_FIXTURE(FourBuffers, "a step waits for any before it since the last barrier") {
  const fb::Operand e = plan.reserve(16);
  add(b, a);
  add(d, c);
  add(a, e);
  add(c, b);
  CHECK(barriers() == "..|..");
}

TEST_CASE_FIXTURE(FourBuffers,
                  "steps that write the state run apart from those that write the arena") {
  add(a, b);
  add(a, d);
  add(a, c);
  CHECK(barriers() == ".|.|.");
}

TEST_CASE_FIXTURE(FourBuffers, "a segment uploads only what it does not compute") {
  add(a, b);
  add(b, c);
  add_reversal(plan, c, a);
  add(b, c);
  const auto steps = schedule();
  CHECK((steps[1].segment.begin == 0 && steps[1].segment.end == 2));
  CHECK(steps[2].segment.size() == 0);
  CHECK(steps[0].upload_from[0] > 3);
  CHECK(steps[0].upload_from[1] == 0);
  CHECK(steps[1].upload_from[1] == 1);
  CHECK(steps[3].upload_from[1] == 3);
}

}  // namespace
}  // namespace ingot::testing
