#include "compiler/self_test/nudge.h"

#include <cfloat>
#include <cmath>

#include "compiler/self_test/sketch.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

TEST_CASE("a nudge moves ordinary values a little, and is undone bit for bit") {
  const Floats original{1,        -3.5F,   0,        -0.0F,    1e-40F, FLT_MIN,
                        -FLT_MIN, FLT_MAX, -FLT_MAX, INFINITY, NAN};
  for (const int direction : {1, -1}) {
    Floats values = original;
    Random random(1);
    const Nudge nudge(values, random, direction);
    CHECK((values[0] != 1 && std::abs(values[0] - 1) < 1e-5F));
    CHECK((values[4] == 0 && std::isfinite(values[7]) && std::isinf(values[9])));
    nudge.undo();
    CHECK(to_bytes(values) == to_bytes(original));
  }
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
