// Tests the Vulkan backend's options: the choice of device, a shared device, the pipeline cache,
// step timing and the memory pool.
#include <volk.h>

#include "tests/vulkan/tally.h"

namespace ingot::testing {
namespace {

TEST_CASE_FIXTURE(Tally, "a device is chosen by position or by name") {
  for (const char* device : {"0", "LLVMpipe"}) {
    Rig rig(bytes, {.device = device});
    CHECK(run(rig, 1) == Code::kOk);
    CHECK(rig.backend().driver_name().find("Mesa") != std::string_view::npos);
  }
}

TEST_CASE_FIXTURE(Tally, "an application's own device serves, and outlives the backend") {
  set_up_vulkan();
  REQUIRE(volkInitialize() == VK_SUCCESS);
  vulkan::SharedDevice own;
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                      .pApplicationInfo = &application};
  REQUIRE(vkCreateInstance(&instance, nullptr, &own.instance) == VK_SUCCESS);
  volkLoadInstance(own.instance);
  std::uint32_t count = 1;
  vkEnumeratePhysicalDevices(own.instance, &count, &own.physical_device);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue};
  REQUIRE(vkCreateDevice(own.physical_device, &device, nullptr, &own.device) == VK_SUCCESS);
  vkGetDeviceQueue(own.device, 0, 0, &own.queue);

  for (int turn = 0; turn < 2; ++turn) {
    Rig rig(bytes, {.shared_device = own}, /*needs_device=*/false);
    CHECK(run(rig, 1) == Code::kOk);
    CHECK(rig.backend().steps_run() == 4);
  }
  own.queue_family = 9;
  CHECK(Rig(bytes, {.shared_device = own}, false)
            .backend()
            .reason()
            .starts_with("the shared device does not offer"));
  CHECK(vkDeviceWaitIdle(own.device) == VK_SUCCESS);
  vkDestroyDevice(own.device, nullptr);
  vkDestroyInstance(own.instance, nullptr);
}

TEST_CASE_FIXTURE(Tally, "a stored pipeline cache is taken back, unless it is damaged") {
  Bytes stored;
  {
    Rig rig(bytes);
    CHECK(!rig.backend().took_pipeline_cache());
    stored.resize(rig.backend().pipeline_cache_bytes());
    CHECK(rig.backend().save_pipeline_cache(std::span(stored).first(stored.size() - 1)).empty());
    REQUIRE(rig.backend().save_pipeline_cache(stored).size() == stored.size());
  }
  bool is_sound = false;
  SUBCASE("with room after it") {
    stored.resize(stored.size() + 100);
    is_sound = true;
  }
  SUBCASE("cut short") { stored.pop_back(); }
  SUBCASE("with a flipped bit") { stored.back() ^= std::byte{1}; }
  SUBCASE("from another driver") { stored[16] ^= std::byte{1}; }
  Rig rig(bytes, {.accept_software = true, .pipeline_cache = stored});
  CHECK(rig.backend().took_pipeline_cache() == is_sound);
  CHECK(run(rig, 1) == Code::kOk);
}

TEST_CASE_FIXTURE(Tally, "the device times each step when asked") {
  Rig rig(bytes);
  CHECK(run(rig, 1) == Code::kOk);
  CHECK(!rig.backend().step_nanoseconds(0));
  rig.backend().time_steps(true);
  CHECK(run(rig, 2) == Code::kOk);
  for (std::size_t step = 0; step < 4; ++step) CHECK(rig.backend().step_nanoseconds(step) > 0);
  CHECK(!rig.backend().step_nanoseconds(4));
}

TEST_CASE_FIXTURE(
    Tally, "the driver's callbacks draw on the caller's pool, and runs do not make that grow") {
  Bytes memory(16 << 20);
  vulkan::Pool pool(memory);
  {
    Rig rig(bytes, {.accept_software = true, .pool = &pool});
    CHECK(pool.used_bytes() > 0);
    std::size_t settled = 0;
    for (int turn = 0; turn < 500; ++turn) {
      rig.runner().reset();
      CHECK(run(rig, 1) == Code::kOk);
      if (turn == 10) settled = pool.used_bytes();
    }
    CHECK(pool.used_bytes() < settled + 4096);
  }
  CHECK(pool.used_bytes() == 0);
}

}  // namespace
}  // namespace ingot::testing
