#pragma once

#include <ingot/plan.h>

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "host/tensor.h"
#include "tools/device/placement.h"
#include "tools/device/verdict.h"

namespace ingot::tools {

// A plan that is loaded on a monitor for a trial. Every call throws an `Error` with the monitor's
// words if it fails.
class Device {
 public:
  struct Setup {
    std::string backend;  // "cpu" or "vulkan".
    std::string isa;
    std::string gpu;  // Its name, or why none is in use.
    std::uint32_t threads = 1;
  };
  // What a microcontroller counts: "cycles", or under an emulator "instructions".
  struct Counter {
    std::string_view unit;
    double per_us;

    std::uint64_t count(double us) const {
      return static_cast<std::uint64_t>(std::llround(us * per_us));
    }
  };

  // The plan's bytes must outlive the device.
  Device(const Plan& plan, const DeviceOptions& options);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  // What runs the plan now. With `Backend::kAuto` the CPU may take over at any time.
  Setup setup();
  std::optional<Counter> counter() const;
  double load_us() const { return load_us_; }
  // Whether the plan lies in the RAM of a board that would keep it in flash.
  bool is_in_ram() const { return placement_.is_in_ram; }
  // The most that a run has used, if the board can tell.
  std::optional<std::uint32_t> stack_bytes() const { return stack_bytes_; }

  // Tensors must have the plan's types and shapes.
  void write_inputs(std::span<const Tensor> inputs);
  void write_test_inputs();
  // These return microseconds on the device's own clock.
  double run();
  double run_steps(Range steps);
  // A run in which the GPU times its steps, if it can.
  std::vector<std::optional<double>> profile();
  std::vector<Tensor> read_outputs();
  // The first bytes of what the step has just written.
  Bytes read_step(std::uint32_t step, std::size_t bytes);
  void reset();
  void self_test(Verdict& verdict);

 private:
  Bytes receive(monitor::RequestHead head, std::size_t size);
  double microseconds(const monitor::Reply& reply) const;

  Plan plan_;
  Client client_;
  Placement placement_;
  double ticks_per_second_;
  double load_us_ = 0;
  std::optional<std::uint32_t> stack_bytes_;
};

// Such as "the CPU (avx2)".
std::string describe(const Device::Setup& setup);

}  // namespace ingot::tools
