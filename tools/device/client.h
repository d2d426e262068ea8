#pragma once

#include <memory>

#include "tools/device/device_options.h"
#include "tools/device/link.h"
#include "tools/text/print.h"

namespace ingot::tools {

// A monitor that has answered: in this process, on an emulator, at a port or behind a command.
class Client {
 public:
  // An emulated bare-metal board boots with `plan`. It is null only with a port or a command.
  Client(const DeviceOptions& options, const Plan* plan);

  const monitor::Greeting& greeting() const { return greeting_; }
  bool has_booted_plan() const { return has_booted_plan_; }

  // Throws an `Error` with the monitor's words if it fails.
  monitor::Reply call(const monitor::Request& request, TextSink* console = nullptr);

 private:
  void greet();
  double seconds_for(monitor::Command command) const;

  DeviceOptions options_;
  const Plan* plan_;
  bool has_booted_plan_;
  std::unique_ptr<Link> link_;
  LinePrinter stray_text_{stderr};
  monitor::Greeting greeting_;
  double run_cycles_ = 0;  // The most that a run of the plan could take.
};

}  // namespace ingot::tools
