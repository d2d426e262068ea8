// Tests that a plan's state stays on the Vulkan device between runs, and is copied back to the
// runner when the host needs it.
#include "tests/vulkan/faults.h"
#include "tests/vulkan/tally.h"

namespace ingot::testing {
namespace {

// Returns the run counter from the runner's host copy of the state, which may be behind the
// device's copy.
Bytes count_in(Rig& rig) { return rig.read({0, 4, fb::Region::State}); }

TEST_CASE_FIXTURE(Tally, "the state stays on the device, in any kind of memory") {
  for (const bool is_discrete : {false, true}) {
    for (const bool is_incoherent : {false, true}) {
      INFO("discrete ", is_discrete, ", incoherent ", is_incoherent);
      Faults faults;
      faults.is_incoherent = is_incoherent;
      if (is_discrete)
        faults.pose = [](auto& device) {
          device.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
        };
      Rig rig(bytes, Faults::options());
      CHECK(faults.count("vkCreateBuffer") == (is_discrete ? 8 : 4));
      faults.calls.clear();
      for (int turn = 1; turn <= 3; ++turn) CHECK(run(rig, turn) == Code::kOk);
      CHECK(faults.count("vkQueueSubmit") == 3);
      CHECK(count_in(rig) == ints({0}));

      CHECK(rig.runner().sync_state());
      CHECK(count_in(rig) == ints({3}));
      CHECK(run(rig, 4) == Code::kOk);
      rig.runner().reset();
      CHECK(run(rig, 1) == Code::kOk);
      CHECK(rig.backend().steps_run() == 20);
    }
  }
}

TEST_CASE_FIXTURE(Tally, "the state comes back for whatever is not a whole run") {
  Rig rig(bytes, {.accept_software = true, .always_stage = true});
  CHECK(run(rig, 1) == Code::kOk);
  CHECK(run(rig, 2) == Code::kOk);
  SUBCASE("bad data, which leaves it as the CPU would") {
    CHECK(run(rig, 3, 7) == Code::kIndexOutOfRange);
  }
  SUBCASE("some steps") { CHECK(rig.runner().run_steps({0, 2})); }
  SUBCASE("a resumable run") {
    Progress progress;
    rig.write(input, ints({0}));
    CHECK(rig.runner().resume(progress, UINT64_MAX));
  }
  CHECK(count_in(rig) == ints({3}));
  CHECK(run(rig, 4) == Code::kOk);
  CHECK(rig.backend().in_use());
}

TEST_CASE_FIXTURE(Tally, "a second runner does not disturb the state of the first") {
  Rig rig(bytes);
  CHECK(run(rig, 1) == Code::kOk);
  Bytes memory(256);
  Arena arena(memory);
  Result<Runner> other =
      Runner::create(rig.runner().plan(), arena, {.accelerator = &rig.backend()});
  REQUIRE(other);
  CHECK(other->run());
  CHECK(other->output<std::int32_t>(0)[0] == 1);
  CHECK(rig.backend().reason().starts_with("it holds the state of another runner"));
  CHECK(run(rig, 2) == Code::kOk);
  CHECK(rig.backend().in_use());

  rig.backend().drop_state();
  CHECK(other->run());
  CHECK(other->output<std::int32_t>(0)[0] == 4);
  CHECK(rig.backend().steps_run() == 12);
}

}  // namespace
}  // namespace ingot::testing
