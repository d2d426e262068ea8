// Tests that the Vulkan backend still runs the shaders in the frozen plans of released versions.
#include <ingot/self_test.h>

#include "tests/frozen/files.h"
#include "tests/vulkan/rig.h"

namespace ingot::testing {
namespace {

TEST_CASE("the shaders of released plans still pass their self-tests on the device") {
  for (const std::filesystem::path& path : frozen(".vulkan.plan")) {
    CAPTURE(path.string());
    Rig rig(contents_of(path));
    CHECK(self_test(rig.runner()));
    CHECK(rig.backend().in_use());
    CHECK(rig.backend().steps_run() >= rig.runner().plan().step_count());
  }
}

}  // namespace
}  // namespace ingot::testing
