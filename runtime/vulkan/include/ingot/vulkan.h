// Runs a plan's shaders on a Vulkan GPU. Link `ingot::vulkan`; docs/vulkan.md is the manual.
//
//   ingot::vulkan::Backend gpu(*plan, memory);
//   if (!gpu.in_use()) log(gpu.reason());
//   auto runner = ingot::Runner::create(*plan, memory, {.accelerator = &gpu});
#pragma once

#include <ingot/arena.h>
#include <ingot/plan.h>
#include <ingot/runner.h>
#include <ingot/text.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace ingot::vulkan {

class Executor;

struct Options {
  // Whether a driver that runs on the CPU, such as lavapipe, will do if there is no GPU.
  bool accept_software = false;
  // How long one submit may take before the backend gives the device up.
  std::uint32_t timeout_ms = 60'000;
};

// One plan's pipelines, buffers and commands on one device. It cannot fail: when it has no device,
// or loses it, it says why and leaves every step to the CPU.
//
// One thread at a time may use a backend, and one thread at a time may construct any.
class Backend final : public Accelerator {
 public:
  // What the constructor takes from `memory`, if that is at a multiple of kAlignment.
  static std::size_t memory_bytes(const Plan& plan);

  // The plan's bytes and the arena's must outlive the backend. One that finds no usable device
  // takes nothing from `memory`.
  Backend(const Plan& plan, Arena& memory, const Options& options = {});
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend();

  bool in_use() const { return reason().empty(); }
  // Why the backend is not in use, or has stopped being used; else empty.
  std::string_view reason() const { return reason_.view(); }
  // Empty if the backend never came into use.
  std::string_view device_name() const;
  // The steps whose results came from the device, over all runs.
  std::uint64_t steps_run() const { return steps_run_; }

  // Requires a runner of the same plan.
  std::uint32_t run(Runner& runner, Range steps) override;

 private:
  Executor* executor_ = nullptr;
  std::uint64_t steps_run_ = 0;
  std::array<char, 200> reason_storage_{};
  TextBuffer reason_{reason_storage_};
};

}  // namespace ingot::vulkan
