// Holds the table of boards, and builds the QEMU command line for each.
#include "tools/device/boards.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "host/error.h"
#include "host/os/child.h"
#include "host/os/file.h"
#include "host/os/held_signals.h"
#include "host/os/process.h"
#include "host/target.h"
#include "tools/device/firmware.h"
#include "tools/files/output_files.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

constexpr Board bare_metal(std::string_view name, double emulated_hz) {
  return {.name = name,
          .emulator = "qemu-system-arm",
          .packages = "qemu-system-arm",
          .emulated_hz = emulated_hz,
          .machine = name};
}

constexpr std::array kBoards{
    Board{"linux-aarch64", "qemu-aarch64", "qemu-user libstdc++6-arm64-cross",
          "/usr/aarch64-linux-gnu", "cortex-a53"},
    Board{"linux-armv7", "qemu-arm", "qemu-user libstdc++6-armhf-cross", "/usr/arm-linux-gnueabihf",
          "cortex-a7"},
    bare_metal("mps2-an386", 25e6),
    bare_metal("mps3-an547", 32e6),
    bare_metal("netduinoplus2", 168e6),
    bare_metal("microbit", 16e6),
    Board{.name = "virt-rv32",
          .emulator = "qemu-system-riscv32",
          .packages = "qemu-system-misc",
          .emulated_hz = 1e9,
          .machine = "virt,firmware=none"}};

// The flash of a bare-metal board, as a temporary file. No signal ends the program while it exists.
class ImageFile {
 public:
  explicit ImageFile(std::span<const std::byte> hex) {
    require(!overwrite_file(path(), hex), "cannot write a temporary file for the emulator");
  }

  fs::path path() const { return folder_.path() / "flash.hex"; }

 private:
  HeldSignals held_;
  ScratchFolder folder_;
};

// An emulator of a whole board. Its first output shows that it has loaded the image.
class SystemEmulator final : public Child {
 public:
  SystemEmulator(const Board& board, std::unique_ptr<ImageFile> image)
      : Child({std::string(board.emulator), "-M", std::string(board.machine), "-display", "none",
               "-monitor", "none", "-serial", "stdio", "-icount", "shift=0", "-device",
               "loader,file=" + with_commas_doubled(image->path().string())},
              Ending::kKill),
        image_(std::move(image)) {}

  std::string read(Deadline deadline) override {
    std::string bytes = Child::read(deadline);
    if (image_ && (!bytes.empty() || HeldSignals::one_has_come())) image_.reset();
    return bytes;
  }

 private:
  // A single comma would end QEMU's option.
  static std::string with_commas_doubled(std::string_view text) {
    std::string doubled;
    for (const char character : text) doubled.append(character == ',' ? 2 : 1, character);
    return doubled;
  }

  std::unique_ptr<ImageFile> image_;
};

std::unique_ptr<Channel> start_system(const Board& board, const Plan& plan,
                                      std::span<const std::byte> trailer) {
  const Bytes image = to_intel_hex(Firmware(find_monitor(board)).image_with(plan, trailer));
  return std::make_unique<SystemEmulator>(board, std::make_unique<ImageFile>(image));
}

std::unique_ptr<Channel> start_linux(const Board& board, std::string_view cpu) {
  // The user can set QEMU_LD_PREFIX to another library root, such as one with a Vulkan driver.
  const char* chosen = std::getenv("QEMU_LD_PREFIX");
  const fs::path monitor = find_monitor(board);
  // On a machine of the board's own kind, QEMU finds the libraries in their usual place.
  const bool is_native = board.name == fmt::format("linux-{}", find_target("host").name);
  require(chosen != nullptr || is_native || fs::exists(fs::path(board.libraries) / "lib"),
          "{} needs its C++ library in {}; on Debian, install {}", board.name, board.libraries,
          board.packages);
  return std::make_unique<Child>(std::vector<std::string>{
      std::string(board.emulator), "-L", std::string(chosen != nullptr ? chosen : board.libraries),
      "-cpu", std::string(cpu.empty() ? board.cpu : cpu), monitor.string()});
}

}  // namespace

std::vector<std::string> board_names() {
  std::vector<std::string> names(kBoards.size());
  std::ranges::transform(kBoards, names.begin(), &Board::name);
  return names;
}

const Board& find_board(std::string_view name) {
  const auto* board = std::ranges::find(kBoards, name, &Board::name);
  require(board != kBoards.end(), "there is no board '{}'", name);
  return *board;
}

// An installation keeps the monitors in PREFIX/lib/ingot/monitors, and this program in a folder
// directly under PREFIX. In a source checkout, this program and each monitor are in
// BUILDS/PRESET/bin, where PRESET is the CMake preset that built it.
fs::path find_monitor(const Board& board) {
  const char* chosen = std::getenv("INGOT_MONITORS");
  const fs::path prefix = this_binary().parent_path().parent_path();
  const fs::path installed = prefix / "lib/ingot/monitors";
  const fs::path builds = chosen != nullptr       ? fs::path(chosen)
                          : fs::exists(installed) ? installed
                                                  : prefix.parent_path();
  const fs::path monitor = (builds / board.name / "bin/ingot-monitor").lexically_normal();
  // The build leaves this note in place of a monitor that it has no compiler for.
  const std::string missing = existing_text(builds / board.name / "missing-packages.txt");
  require(fs::exists(monitor) || missing.empty(),
          "there is no monitor for {}, because packages were missing when Ingot was built; on "
          "Debian, install {}, and then build Ingot again",
          board.name, missing);
  require(fs::exists(monitor),
          "there is no monitor for {0} at {1}; run `./dev build` in a checkout, and set "
          "INGOT_MONITORS to the "
          "folder that holds {0}/",
          board.name, monitor.string());
  return monitor;
}

std::unique_ptr<Channel> start_emulator(const Board& board, std::string_view cpu, const Plan& plan,
                                        std::span<const std::byte> trailer) {
  require(cpu.empty() || !board.is_bare_metal(),
          "{} has only one CPU; --cpu is for the Linux boards", board.name);
  try {
    return board.is_bare_metal() ? start_system(board, plan, trailer) : start_linux(board, cpu);
  } catch (const NoSuchProgram& error) {
    fail("{}; it is a part of QEMU. On Debian, install {}", error.what(), board.packages);
  }
}

}  // namespace ingot::tools
