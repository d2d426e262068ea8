// Runs a plan on this machine, an emulator or a real board, through one interface.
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

// A plan that is loaded on a monitor so that it can be run, without being installed as the boot
// plan. If a request fails, the method throws an `Error` with the monitor's message.
class Device {
 public:
  struct Setup {
    std::string backend;  // "cpu" or "vulkan".
    std::string isa;
    std::string gpu;  // The GPU's name, or the reason why no GPU is in use.
    std::uint32_t threads = 1;
  };
  // Converts times into the unit that a microcontroller counts: "cycles", or "instructions" under
  // an emulator.
  struct Counter {
    std::string_view unit;
    double per_us;

    std::uint64_t count(double us) const {
      return static_cast<std::uint64_t>(std::llround(us * per_us));
    }
  };

  // Loads `plan` on the device that `options` selects. The plan's bytes must outlive this object.
  Device(const Plan& plan, const DeviceOptions& options);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  // Returns the backend, instruction set and threads that run the plan now. With `Backend::kAuto`,
  // the CPU may take over from the GPU at any time.
  Setup setup();
  std::optional<Counter> counter() const;
  double load_us() const { return load_us_; }
  // Returns whether the plan was uploaded to RAM on a board that normally keeps plans in flash.
  bool is_in_ram() const { return placement_.is_in_ram; }
  // Returns the peak stack use of all runs so far, if the board can measure it.
  std::optional<std::uint32_t> stack_bytes() const { return stack_bytes_; }

  // Switches to another entry point of the plan, and keeps the state.
  void select(const Plan& entry_point);
  // Writes all inputs. The tensors must have the types and the fixed extents of the plan's inputs.
  // Throws if a bounded extent is out of its range.
  void write_inputs(std::span<const Tensor> inputs);
  void write_test_inputs();
  // `run` and `run_steps` return the elapsed microseconds, measured by the device's own clock.
  double run();
  double run_steps(Range steps);
  // Returns the step that a run would take after those of the last `run_steps`.
  std::uint32_t next_step() const { return next_step_; }
  // Runs the plan with GPU timestamps, and returns the microseconds of each step that was timed.
  std::vector<std::optional<double>> profile();
  std::vector<Tensor> read_outputs();
  // Returns the first `bytes` bytes of the output of `step`. Call it right after that step has run.
  Bytes read_step(std::uint32_t step, std::size_t bytes);
  void reset();
  void self_test(Verdict& verdict);

 private:
  Bytes receive(monitor::RequestHead head, std::size_t size);
  double microseconds(const monitor::Reply& reply) const;

  Plan plan_;
  std::string gpu_;
  Client client_;
  Placement placement_;
  double ticks_per_second_;
  double load_us_ = 0;
  std::uint32_t next_step_ = 0;
  std::optional<std::uint32_t> stack_bytes_;
};

// Returns text such as "the CPU (avx2)".
std::string describe(const Device::Setup& setup);

}  // namespace ingot::tools
