// A small plan with state, which several Vulkan tests use as their fixture.
#pragma once

#include <doctest/doctest.h>

#include "tests/vulkan/rig.h"
#include "tests/vulkan/steps.h"

namespace ingot::testing {

// A plan that counts its runs in its state. It then looks up that count and its input in a table of
// squares. An input above 6 is out of range, so a step can fail after the state has been written.
struct Tally {
  Tally() {
    const fb::Operand count = plan.reserve(4, fb::Region::State);
    const fb::Operand next = plan.reserve(4);
    const fb::Operand squares = plan.constant(ints({0, 1, 4, 9, 16, 25, 36}));
    add_lookup(plan, plan.constant(ints({1, 2, 3, 4, 5, 6})), count, next);
    add_lookup(plan, plan.constant(ints({0, 1, 2, 3, 4, 5, 6})), next, count);
    add_lookup(plan, squares, count, {output.offset(), 4, output.region()});
    add_lookup(plan, squares, input, {output.offset() + 4, 4, output.region()});
    plan.add_ports(input, output);
    bytes = plan.for_vulkan();
  }

  // Runs the plan on the input `x`, and returns the status code. If the run succeeds, checks that
  // its output shows `expected` runs since the last reset, and the square of `x`.
  Code run(Rig& rig, int expected, int x = 3) const {
    rig.write(input, ints({x}));
    const Status status = rig.runner().run();
    if (status) CHECK(rig.read(output) == ints({expected * expected, x * x}));
    return status.code;
  }

  PlanBuilder plan;
  fb::Operand input = plan.reserve(4);
  fb::Operand output = plan.reserve(8);
  Bytes bytes;
};

}  // namespace ingot::testing
