// The boards that `--board` names.
#pragma once

#include <ingot/plan.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "host/os/channel.h"

namespace ingot::tools {

struct Board {
  std::string_view
      name;  // Also that of its CMake preset, and of a bare-metal board's machine in QEMU.
  std::string_view emulator;
  // For Linux.
  std::string_view libraries;
  std::string_view cpu;
  // For bare metal: the emulator's clock. It counts each instruction as a nanosecond.
  double emulated_hz = 0;

  bool is_bare_metal() const { return emulated_hz != 0; }
};

std::vector<std::string> board_names();
const Board& find_board(std::string_view name);

// Throws if it is not built.
std::filesystem::path find_monitor(const Board& board);

// Runs the board's monitor under its emulator, on the board's usual CPU if `cpu` is empty. A
// bare-metal board boots with `plan` in its flash, as if a debug probe had put it there.
std::unique_ptr<Channel> start_emulator(const Board& board, std::string_view cpu, const Plan& plan);

}  // namespace ingot::tools
