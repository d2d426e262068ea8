#pragma once

#include <ingot/isa.h>

#include <optional>
#include <string>

#include "monitor/protocol.h"

namespace ingot::tools {

// Where a plan runs, and on what. With no `board`, `port` or `via`, that is this machine.
struct DeviceOptions {
  monitor::Backend backend = monitor::Backend::kAuto;
  std::string gpu;  // A position or part of a name.
  std::optional<Isa> isa;
  std::uint32_t threads = 0;  // Zero for as many as the plan and the machine can use.
  std::string board;
  std::string cpu;  // For the board's emulator.
  std::string port;
  std::uint32_t baud = 115200;
  std::string via;  // A shell command.
  // Whether a plan that is only tried on a board may replace the one that `rollback` returns to.
  bool may_erase_rollback = false;
  // How long a monitor may take to answer, beyond the time that its work could need.
  std::optional<double> timeout_seconds;
};

}  // namespace ingot::tools
