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
#include <ingot/vulkan_pool.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

// What VkInstance and the like point to, so that this header needs none of Vulkan's.
struct VkInstance_T;
struct VkPhysicalDevice_T;
struct VkDevice_T;
struct VkQueue_T;

namespace ingot::vulkan {

class Executor;

// A device of Vulkan 1.1 that the application has opened, and that outlives the backend. No feature
// or extension is needed. Nothing else may use the queue during a call of the backend or its
// runner.
struct SharedDevice {
  VkInstance_T* instance = nullptr;
  VkPhysicalDevice_T* physical_device = nullptr;
  VkDevice_T* device = nullptr;
  VkQueue_T* queue = nullptr;
  std::uint32_t queue_family = 0;
};

struct Options {
  // Whether a driver that runs on the CPU, such as lavapipe, will do if there is no GPU.
  bool accept_software = false;
  // A device's position in the loader's list, or part of its name in any case. It may be software.
  std::string_view device = {};
  // In place of those two.
  std::optional<SharedDevice> shared_device = {};
  // How long one submit may take before the backend gives the device up.
  std::uint32_t timeout_ms = 60'000;
  // Copy through staging buffers even where the host can map the device's memory.
  bool always_stage = false;
  // What `Backend::save_pipeline_cache` gave before. It is ignored if it is damaged or stale.
  std::span<const std::byte> pipeline_cache = {};
  // Serves the allocation callbacks. Without one, the loader and the driver use the heap for all.
  Pool* pool = nullptr;
  // A `vkGetInstanceProcAddr`, in place of the system's loader.
  using Function = void (*)();
  Function (*loader)(VkInstance_T* instance, const char* name) = nullptr;
};

// One plan's pipelines, buffers and commands on one device. It cannot fail: when it has no device,
// loses it, or finds that it left work undone, it says why and leaves every step to the CPU.
//
// It has room for one runner's state. While it holds that, any other runner stays on the CPU.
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
  std::string_view reason() const;
  // These are empty if the backend never came into use.
  std::string_view device_name() const;
  std::string_view driver_name() const;
  // The steps whose results came from the device, over all runs.
  std::uint64_t steps_run() const { return steps_run_; }

  // The driver's compiled pipelines, for the caller to store and give to a later backend. The
  // second returns the part of `room` that it wrote, or nothing if that is too small or the driver
  // fails.
  std::size_t pipeline_cache_bytes() const;
  std::span<std::byte> save_pipeline_cache(std::span<std::byte> room) const;
  // Whether `Options::pipeline_cache` was sound, and from this device and driver.
  bool took_pipeline_cache() const;

  // While this is on, each step waits for the one before it, and the device times it.
  void time_steps(bool is_on);
  // From the last such run. Nothing for a step on the CPU, or on a device without timestamps.
  std::optional<std::uint64_t> step_nanoseconds(std::size_t step) const;

  // Forgets the state that it holds, for when that runner is gone.
  void drop_state();

  // These require a runner of the same plan.
  std::uint32_t run(Runner& runner, Range steps) override;
  Status return_state(Runner& runner) override;
  void drop_state(const Runner& runner) override;
  void describe(TextSink& sink) const override;

 private:
  Executor* executor_ = nullptr;
  std::uint64_t steps_run_ = 0;
  std::array<char, 256> reason_storage_{};
  TextBuffer reason_{reason_storage_};
};

}  // namespace ingot::vulkan
