#pragma once

#include <functional>
#include <memory>

#include "host/print.h"
#include "tools/device/device_options.h"
#include "tools/device/link.h"

namespace ingot::tools {

// Is told how many bytes have been sent.
using OnProgress = std::function<void(std::size_t)>;

// A monitor that has answered: in this process, on an emulator, at a port or behind a command.
class Client {
 public:
  // An emulated bare-metal board boots with `plan`. It is null only with a port or a command.
  Client(const DeviceOptions& options, const Plan* plan);

  const monitor::Greeting& greeting() const { return greeting_; }
  bool has_booted_plan() const { return has_booted_plan_; }
  // Whether its store is a file, as on Linux. A new plan then waits in memory.
  bool has_file_store() const { return greeting_.max_plan_bytes == kMaxRegionBytes; }

  // Throws an `Error` with the monitor's words if it fails.
  monitor::Reply call(const monitor::Request& request, TextSink* console = nullptr);
  // The same, but a refusal is returned.
  monitor::Reply try_call(const monitor::Request& request, TextSink* console = nullptr);
  // Sends `bytes` in as many requests as it takes.
  void send(monitor::RequestHead head, std::span<const std::byte> bytes,
            const OnProgress& on_progress = {});

 private:
  void greet();
  double usual_seconds() const;
  double seconds_for_plan(monitor::Command command) const;
  double seconds_for_store(monitor::Command command) const;
  Patience patience_for(monitor::Command command) const;

  DeviceOptions options_;
  const Plan* plan_;
  bool has_booted_plan_;
  std::unique_ptr<Link> link_;
  LinePrinter stray_text_{stderr};
  monitor::Greeting greeting_;
  double run_cycles_ = 0;  // The most that a run of the plan could take.
};

}  // namespace ingot::tools
