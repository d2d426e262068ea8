// The host's side of the monitor protocol: connects to a monitor and sends it requests.
#pragma once

#include <functional>
#include <memory>

#include "host/print.h"
#include "tools/device/device_options.h"
#include "tools/device/link.h"

namespace ingot::tools {

// What a user is told who installs a signed plan where that protects nothing.
inline constexpr std::string_view kNoKeyNote =
    "the monitor has no key, so it ignores the signature, and would run any plan";

// A progress callback, which receives the number of bytes sent so far.
using OnProgress = std::function<void(std::size_t)>;

// A connection to a monitor that has answered the greeting. The monitor may run in this process, on
// an emulator, at a serial port or behind a shell command.
class Client {
 public:
  // Connects to the monitor that `options` selects. An emulated bare-metal board boots with `plan`
  // in its flash. `plan` may be null only if `options` names a serial port or a shell command.
  Client(const DeviceOptions& options, const Plan* plan);

  const monitor::Greeting& greeting() const { return greeting_; }
  bool has_booted_plan() const { return has_booted_plan_; }
  // Returns whether the monitor stores its plan in a file, as on Linux. Such a monitor keeps a new
  // plan in memory until the plan is committed.
  bool has_file_store() const { return greeting_.max_plan_bytes == kMaxRegionBytes; }
  // Returns what must be sent after a plan's last byte: its trailer if the monitor has a key, and
  // otherwise nothing.
  std::span<const std::byte> trailer() const;
  // Returns all the bytes to upload for `plan`. Throws if the monitor has a key and the plan is not
  // signed.
  Bytes upload_for(const Plan& plan) const;

  // Sends `request` and returns the reply. If the monitor reports a failure, this throws an `Error`
  // with the monitor's message.
  monitor::Reply call(const monitor::Request& request, TextSink* console = nullptr);
  // Sends `request` and returns the reply, even if the reply reports a failure.
  monitor::Reply try_call(const monitor::Request& request, TextSink* console = nullptr);
  // Sends `bytes` in chunks that the monitor can accept, one request for each chunk.
  void send(monitor::RequestHead head, std::span<const std::byte> bytes,
            const OnProgress& on_progress = {});

 private:
  void greet();
  double usual_seconds() const;
  double seconds_for_signatures(monitor::Command command) const;
  double seconds_for_plan(monitor::Command command) const;
  double seconds_for_store(monitor::Command command) const;
  ReplyTimeouts patience_for(monitor::Command command) const;

  DeviceOptions options_;
  const Plan* plan_;
  bool has_booted_plan_;
  std::unique_ptr<Link> link_;
  LinePrinter stray_text_{stderr};
  monitor::Greeting greeting_;
  double run_cycles_ = 0;  // An upper estimate of the CPU cycles for one run of the plan.
};

}  // namespace ingot::tools
