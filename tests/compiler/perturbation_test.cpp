// Tests two tools that the compiler uses to choose self-test tolerances: perturbations, which mimic
// another machine's rounding, and count sketches, which estimate the distance between tensors.
#include <cfloat>
#include <cmath>

#include "compiler/emit/plan/assemble.h"
#include "compiler/memory/schedule.h"
#include "compiler/program/lower.h"
#include "compiler/self_test/host_runner.h"
#include "compiler/self_test/sketch.h"
#include "format/write.h"
#include "host/bytes.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

TEST_CASE("a perturbation moves ordinary results a little either way, and restores the inputs") {
  const Floats original{1, -3.5F, 0, -0.0F, 1e-40F, FLT_MIN, -FLT_MIN, FLT_MAX, INFINITY, NAN};
  Graph graph(evaluate);
  build(graph, {Tensor::of({10}, original)},
        [](const Values& x) { return add(x[0], scalar(x[0], 1e-45)); });
  const Target& target = find_target("host");
  const Schedule scheduled = schedule(lower(graph, target, {}), target, {}, false);
  const Bytes bytes =
      serialize_plan(assemble_alone(scheduled.program, scheduled.placement, target));
  HostRunner host(open_own_plan(bytes), scheduled.program);
  REQUIRE(host.runner().set_input(0, original));
  Floats errors;
  for (const int direction : {1, -1}) {
    Perturbation perturbation{Random(1), direction};
    REQUIRE(host.run(0, &perturbation));
    const std::span<const float> values = host.runner().output<float>(0);
    errors.push_back(values[1] + 3.5F);
    CHECK((values[4] == 0 && std::isfinite(values[7]) && std::isinf(values[8])));
    CHECK(to_bytes(host.runner().input_bytes(0)) == to_bytes(original));
  }
  CHECK((errors[0] != 0 && std::abs(errors[0]) < 3e-5F && errors[1] == -errors[0]));
}

TEST_CASE("sketches tell about how far apart their values are") {
  const Floats ones(10'000, 1);
  Floats shifted(ones.size(), 1.25F);
  const Sketch sketch(to_bytes(ones), {});
  CHECK(sketch.distance_to(Sketch(to_bytes(shifted), {})) == doctest::Approx(25).epsilon(0.4));
  shifted = ones;
  shifted[777] = 4;
  CHECK(sketch.distance_to(Sketch(to_bytes(shifted), {})) == 3);
}

}  // namespace
}  // namespace ingot::testing
