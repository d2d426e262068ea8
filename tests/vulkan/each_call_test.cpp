// Makes each of the backend's Vulkan calls fail in turn. The backend must then give the right
// result or report that the state is lost, and must leak nothing.
#include <set>

#include "tests/vulkan/faults.h"
#include "tests/vulkan/tally.h"

namespace ingot::testing {
namespace {

struct Sweep : Tally {
  // Loads and runs the plan, and makes Vulkan call number `position` return `error`. Returns false
  // if the backend made too few calls to reach that position.
  bool fail_call(std::size_t position, VkResult error, bool is_staged) {
    Faults faults;
    std::string failed;
    faults.fail = [&](const std::string& call) {
      if (faults.calls.size() != position + 1) return VK_SUCCESS;
      failed = call;
      return error;
    };
    vulkan::Options options = Faults::options();
    options.always_stage = is_staged;
    Rig rig(bytes, options, /*needs_device=*/false);
    INFO("call ", position, ", ", failed);
    rig.backend().pipeline_cache_bytes();
    const bool was_on_device = run(rig, 1) == Code::kOk && rig.backend().in_use();
    rig.backend().time_steps(true);
    const Code second = run(rig, 2);
    const Code synced = second == Code::kOk ? rig.runner().sync_state().code : second;
    if (failed.empty()) return false;
    failed_calls.insert(failed);

    // The state on the device is unrecoverable only if the device is lost or a submit never
    // finishes. After any other failure the CPU must carry on with the right state.
    const bool is_harmless =
        failed == "vkGetPipelineCacheData" || failed == "vkGetQueryPoolResults";
    const bool is_fatal = was_on_device && !is_harmless &&
                          (error == VK_ERROR_DEVICE_LOST || failed == "vkWaitForFences");
    CHECK(rig.backend().in_use() == is_harmless);
    CHECK((is_harmless || rig.backend().reason().starts_with(failed + ": ")));
    CHECK((second == Code::kOk || is_fatal));
    CHECK((synced == Code::kStateLost || !is_fatal));
    CHECK(run(rig, 3) == (is_fatal ? Code::kStateLost : Code::kOk));
    rig.runner().reset();
    CHECK(run(rig, 1) == Code::kOk);
    return true;
  }

  std::set<std::string> failed_calls;
};

TEST_CASE_FIXTURE(Sweep,
                  "whichever call fails, the result is right or the state is said to be lost, and "
                  "nothing leaks") {
  for (std::size_t i = 0; fail_call(i, VK_ERROR_OUT_OF_HOST_MEMORY, /*is_staged=*/true);) ++i;
  for (std::size_t i = 0; fail_call(i, VK_ERROR_DEVICE_LOST, /*is_staged=*/false);) ++i;
  for (const std::string& call : fallible_calls()) CHECK_MESSAGE(failed_calls.contains(call), call);
}

}  // namespace
}  // namespace ingot::testing
