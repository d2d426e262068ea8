// The accelerator that runs a plan's shaders on a Vulkan GPU. Link `ingot::vulkan` to use it, and
// see docs/vulkan.md for the manual.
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

// The structs that Vulkan's handle types, such as VkInstance, point to. They are declared here so
// that this header does not need to include the Vulkan headers.
struct VkInstance_T;
struct VkPhysicalDevice_T;
struct VkDevice_T;
struct VkQueue_T;

namespace ingot::vulkan {

class Executor;

// A Vulkan 1.1 device that the application has already opened. The device must outlive the backend,
// and needs no optional feature or extension. Nothing else may use `queue` during a call to the
// backend or to its runner.
struct SharedDevice {
  VkInstance_T* instance = nullptr;
  VkPhysicalDevice_T* physical_device = nullptr;
  VkDevice_T* device = nullptr;
  VkQueue_T* queue = nullptr;
  std::uint32_t queue_family = 0;
};

struct Options {
  // If true and there is no GPU, the backend accepts a software driver such as lavapipe.
  bool accept_software = false;
  // Selects a device by its index in the loader's list (one digit), or by a case-insensitive part
  // of its name. A device selected in this way is accepted even if it is a software driver.
  std::string_view device = {};
  // The application's own device. If this is set, `accept_software` and `device` are ignored.
  std::optional<SharedDevice> shared_device = {};
  // The maximum time to wait for one queue submission. After a timeout, the backend stops using the
  // device.
  std::uint32_t timeout_ms = 60'000;
  // If true, data is copied through staging buffers even if the host can map the device's memory.
  bool always_stage = false;
  // Data from an earlier call of `Backend::save_pipeline_cache`. It is ignored if it is damaged, or
  // comes from a different device or driver.
  std::span<const std::byte> pipeline_cache = {};
  // The memory for Vulkan's allocation callbacks. If this is null, the loader and the driver make
  // all their allocations on the heap.
  Pool* pool = nullptr;
  // A `vkGetInstanceProcAddr`, in place of the system's loader.
  using Function = void (*)();
  Function (*loader)(VkInstance_T* instance, const char* name) = nullptr;
};

// Holds the pipelines, buffers and command buffers that run one plan on one Vulkan device. A
// problem with the device is not an error: if the backend finds no device, loses it, or detects
// that it left work unfinished, then every step runs on the CPU and `reason()` says why.
//
// The backend can hold the state of only one runner. While it does, any other runner that uses it
// runs on the CPU. Only one thread at a time may use a backend, and two backends must not be
// constructed concurrently.
class Backend final : public Accelerator {
 public:
  // Returns the number of bytes that the constructor allocates from its `memory` arena, provided
  // that the arena's next free byte is aligned to kAlignment.
  static std::size_t memory_bytes(const Plan& plan);

  // The plan's bytes and the buffer behind `memory` must outlive the backend. If no usable device
  // is found, nothing stays allocated from `memory`.
  Backend(const Plan& plan, Arena& memory, const Options& options = {});
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend();

  bool in_use() const { return reason().empty(); }
  // Returns the reason why the backend is not using a device, or an empty string if it is in use.
  std::string_view reason() const;
  // The device and driver names are empty if the backend never started using a device.
  std::string_view device_name() const;
  std::string_view driver_name() const;
  // Returns the total number of steps that the device has completed, over all runs.
  std::uint64_t steps_run() const { return steps_run_; }

  // The pipeline cache holds the driver's compiled shaders. The caller can store it and pass it to
  // a later backend as `Options::pipeline_cache`. `pipeline_cache_bytes` returns the size needed.
  // `save_pipeline_cache` returns the part of `room` that it wrote, which is empty if `room` is too
  // small or the driver fails.
  std::size_t pipeline_cache_bytes() const;
  std::span<std::byte> save_pipeline_cache(std::span<std::byte> room) const;
  // Returns true if `Options::pipeline_cache` was used, which requires it to be undamaged and to
  // come from this device and driver.
  bool took_pipeline_cache() const;

  // Turns the timing of individual steps on or off. While timing is on, the device measures each
  // step, and no two steps overlap.
  void time_steps(bool is_on);
  // Returns the GPU time of step `step` in the last timed run. Returns nothing if the step runs on
  // the CPU, or if the device does not support timestamps.
  std::optional<std::uint64_t> step_nanoseconds(std::size_t step) const;

  // Discards the runner state that the device holds. Call this after destroying that runner, so
  // that another runner can use the backend.
  void drop_state();

  // The `Accelerator` interface. `runner` must run the plan that this backend was constructed for.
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
