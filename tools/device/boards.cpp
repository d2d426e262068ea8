// Holds the table of boards, and builds the QEMU command line for each.
#include "tools/device/boards.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "host/error.h"
#include "host/os/child.h"
#include "tools/device/firmware.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

constexpr Board bare_metal(std::string_view name, double emulated_hz) {
  return {.name = name, .emulator = "qemu-system-arm", .emulated_hz = emulated_hz, .machine = name};
}

constexpr std::array kBoards{
    Board{"linux-aarch64", "qemu-aarch64", "/usr/aarch64-linux-gnu", "cortex-a53"},
    Board{"linux-armv7", "qemu-arm", "/usr/arm-linux-gnueabihf", "cortex-a7"},
    bare_metal("mps2-an386", 25e6),
    bare_metal("mps3-an547", 32e6),
    bare_metal("netduinoplus2", 168e6),
    bare_metal("microbit", 16e6),
    Board{.name = "virt-rv32",
          .emulator = "qemu-system-riscv32",
          .emulated_hz = 1e9,
          .machine = "virt,firmware=none"}};

// Returns the path of the binary that holds this code: the `ingot` program or the Python extension
// module. It avoids /proc/self/exe, so it also works in a chroot without /proc.
fs::path this_binary() {
  Dl_info symbol{};
  link_map* object = nullptr;
  dladdr1(&kBoards, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  const bool is_library = object != nullptr && *object->l_name != '\0';
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* program = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  return fs::canonical(is_library ? object->l_name : program);
}

std::unique_ptr<Channel> start_system(const Board& board, const Plan& plan,
                                      std::span<const std::byte> trailer) {
  const Bytes image = to_intel_hex(Firmware(find_monitor(board)).image_with(plan, trailer));
  // The emulator inherits this temporary file's descriptor. The file has no name, so it cannot be
  // left behind.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  require(file && std::fwrite(image.data(), image.size(), 1, file.get()) == 1 &&
              std::fflush(file.get()) == 0,
          "cannot write a temporary file for the emulator");
  return std::make_unique<Child>(
      std::vector<std::string>{std::string(board.emulator), "-M", std::string(board.machine),
                               "-display", "none", "-monitor", "none", "-serial", "stdio",
                               "-icount", "shift=0", "-device",
                               fmt::format("loader,file=/dev/fd/{}", fileno(file.get()))},
      Child::Ending::kKill);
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
  require(fs::exists(monitor),
          "there is no monitor for {0} at {1}; run `./dev build` in a checkout, and set "
          "INGOT_MONITORS to the "
          "folder that holds {0}/",
          board.name, monitor.string());
  return monitor;
}

std::unique_ptr<Channel> start_emulator(const Board& board, std::string_view cpu, const Plan& plan,
                                        std::span<const std::byte> trailer) {
  if (board.is_bare_metal()) {
    require(cpu.empty(), "{} has only one CPU; --cpu is for the Linux boards", board.name);
    return start_system(board, plan, trailer);
  }
  // The user can set QEMU_LD_PREFIX to another library root, such as one with a Vulkan driver.
  const char* libraries = std::getenv("QEMU_LD_PREFIX");
  return std::make_unique<Child>(std::vector<std::string>{
      std::string(board.emulator), "-L",
      std::string(libraries != nullptr ? libraries : board.libraries), "-cpu",
      std::string(cpu.empty() ? board.cpu : cpu), find_monitor(board)});
}

}  // namespace ingot::tools
