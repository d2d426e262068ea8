// Tests that a plan runs on the CPU, and that the backend gives the reason, whenever Vulkan cannot
// be used.
#include <doctest/doctest.h>

#include <cstdlib>

#include "tests/vulkan/faults.h"
#include "tests/vulkan/rig.h"
#include "tests/vulkan/steps.h"

namespace ingot::testing {
namespace {

struct Unusable {
  Unusable() {
    set_up_vulkan();
    add_lookup(builder, builder.constant(ints({5, 6})), builder.constant(ints({1, 0})), output);
  }

  // Checks that the backend declines the plan in `bytes` and takes no memory, and that the CPU
  // computes the right result. Returns the backend's reason for declining. Its arena is
  // `missing_bytes` smaller than it asks for.
  std::string reason(const Bytes& bytes, const vulkan::Options& options = kAnyDevice,
                     std::size_t missing_bytes = 0) const {
    const Plan plan = open_plan(bytes);
    Bytes tables(vulkan::Backend::memory_bytes(plan) - missing_bytes);
    Arena memory(tables);
    vulkan::Backend backend(plan, memory, options);
    CHECK(!backend.in_use());
    CHECK(memory.used_bytes() == 0);

    Bytes arena(plan.arena_bytes());
    Result<Runner> runner = Runner::create(plan, {.arena = arena, .accelerator = &backend});
    REQUIRE(runner);
    CHECK(runner->run());
    CHECK(to_bytes(runner->read(output)) == ints({6, 5}));
    CHECK(backend.steps_run() == 0);
    return std::string(backend.reason());
  }

  PlanBuilder builder;
  fb::Operand output = builder.reserve(8);
  Faults faults;
};

TEST_CASE_FIXTURE(Unusable, "a plan without shaders runs on the CPU") {
  CHECK(reason(builder.for_cpu()) == "the plan has no shaders");
}

TEST_CASE_FIXTURE(Unusable, "with no loader, a plan runs on the CPU") {
  faults.hides_loader = true;
  vkGetInstanceProcAddr = nullptr;  // Makes volk forget any loader that it has already found.
  CHECK(reason(builder.for_vulkan()) == "there is no Vulkan loader (libvulkan.so.1)");
}

TEST_CASE_FIXTURE(Unusable, "with no driver, a plan runs on the CPU") {
  const char* named = std::getenv("VK_ICD_FILENAMES");
  const std::string manifest = named != nullptr ? named : "";
  setenv("VK_ICD_FILENAMES", "/no/such/driver.json", 1);
  const std::string said = reason(builder.for_vulkan());
  setenv("VK_ICD_FILENAMES", manifest.c_str(), 1);
  CHECK(said == "there is no Vulkan device");
}

TEST_CASE_FIXTURE(Unusable, "lavapipe is taken only when asked for") {
  CHECK(reason(builder.for_vulkan(), {})
            .starts_with("there is no GPU, only the software device 'llvmpipe"));
}

TEST_CASE_FIXTURE(Unusable, "a region larger than the device can bind stays on the CPU") {
  builder.reserve(std::size_t{128} << 20);
  CHECK(reason(builder.for_vulkan())
            .starts_with("the plan needs a maxStorageBufferRange of 134217744, and 'llvmpipe"));
}

TEST_CASE_FIXTURE(Unusable, "a device whose limits are too low is named") {
  faults.pose = [](VkPhysicalDeviceProperties& device) {
    device.limits.maxComputeSharedMemorySize = 8192;
  };
  CHECK(reason(builder.for_vulkan(), Faults::options())
            .starts_with("the plan needs a maxComputeSharedMemorySize of 16384, and 'llvmpipe"));
}

TEST_CASE_FIXTURE(Unusable, "a device that is not there is refused, with those that are") {
  for (const std::string name : {"1", "Mali"}) {
    CHECK(reason(builder.for_vulkan(), {.device = name})
              .starts_with("no device '" + name +
                           "' offers Vulkan 1.1 with a compute queue; there is 0 'llvmpipe"));
  }
}

TEST_CASE_FIXTURE(Unusable, "a pool that is too small is a reason") {
  std::array<std::byte, 64> bytes{};
  vulkan::Pool pool(bytes);
  CHECK(reason(builder.for_vulkan(), {.accept_software = true, .pool = &pool}) ==
        "vkCreateInstance: out of host memory (VkResult -1)");
}

TEST_CASE_FIXTURE(Unusable, "one byte too few for the tables is refused, with the size needed") {
  const Bytes bytes = builder.for_vulkan();
  const std::size_t needed = vulkan::Backend::memory_bytes(open_plan(bytes));
  CHECK(reason(bytes, kAnyDevice, 1) ==
        "the backend's tables need an arena of " + std::to_string(needed) + " bytes");
}

}  // namespace
}  // namespace ingot::testing
