// Lists the boards that `--board` can name, finds their monitor programs and starts their
// emulators.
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
  // The board's name, which also names its CMake preset.
  std::string_view name;
  std::string_view emulator;
  std::string_view packages;  // The Debian packages that emulating the board needs.
  // Linux boards only: the root folder of the target's libraries, and the default emulated CPU.
  std::string_view libraries;
  std::string_view cpu;
  // Bare-metal boards only: the frequency of the emulated clock. The emulator advances time by one
  // nanosecond for each instruction.
  double emulated_hz = 0;
  // Bare-metal boards only: QEMU's machine, with its properties.
  std::string_view machine;

  bool is_bare_metal() const { return emulated_hz != 0; }
};

std::vector<std::string> board_names();
const Board& find_board(std::string_view name);

// Returns the path of the board's monitor program. Throws if that monitor has not been built.
std::filesystem::path find_monitor(const Board& board);

// Starts the board's monitor under its emulator, and returns the channel to it. An empty `cpu`
// selects the board's default CPU. A bare-metal board boots with `plan` already in its flash, as if
// a debug probe had written it there.
std::unique_ptr<Channel> start_emulator(const Board& board, std::string_view cpu, const Plan& plan,
                                        std::span<const std::byte> trailer);

}  // namespace ingot::tools
