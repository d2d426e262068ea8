// The options that select the device on which a plan runs.
#pragma once

#include <ingot/isa.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/bytes.h"
#include "monitor/protocol.h"

namespace ingot::tools {

// Selects the machine and the backend that run a plan. If `board`, `port` and `via` are all empty,
// the plan runs on this machine.
struct DeviceOptions {
  monitor::Backend backend = monitor::Backend::kAuto;
  std::string gpu;  // Selects a Vulkan device by its index or by part of its name.
  std::optional<Isa> isa;
  std::uint32_t threads = 0;  // Zero means as many as the plan and the machine can use.
  std::string board;
  std::string cpu;  // The CPU model that the board's emulator emulates.
  std::string port;
  std::uint32_t baud = 115200;
  std::string via;  // A command whose standard streams connect to a monitor.
  // Whether a plan that is only being run on a board, and not installed, may overwrite the previous
  // plan that `ingot rollback` would restore.
  bool may_erase_rollback = false;
  // How long to wait for a monitor's reply, in addition to the estimated time for the request's
  // work.
  std::optional<double> timeout_seconds;
  // The host builds of the custom operators, for a plan that runs on this machine.
  std::vector<std::filesystem::path> operator_files;
  // The plan's signature and security counter, if it is signed, for a monitor that has a key.
  Bytes trailer;
};

}  // namespace ingot::tools
