// ingot-monitor [PLAN]: the monitor on a Linux board, over its standard streams.
#include <ingot/kernels.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "monitor/serve.h"
#include "platform/linux/linux_board.h"
#include "platform/linux/standard_streams.h"

int main(int argc, char** argv) {
  using namespace ingot;
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::fputs(
        "usage: ingot-monitor [PLAN]\n"
        "Prints PLAN's self-test, then serves the ingot command on its standard streams, as in:\n"
        "  ingot run PLAN -i FILE --via 'ssh BOARD ingot-monitor'\n"
        "`ingot flash` replaces the file PLAN, or makes it.\n",
        stderr);
    return 2;
  }
  const char* path = argc == 2 ? argv[1] : nullptr;

  constexpr std::uint32_t kDataBytes = 16 * 1024;
  std::array<std::byte, monitor::request_buffer_bytes(kDataBytes)> buffer{};
  platform::StandardStreams streams;
  platform::LinuxBoard board(path);
  monitor::Monitor monitor(board.parts(), kernels::all(), kDataBytes);
  const bool booted = serve(monitor, streams, buffer);
  // Only now is a missing file an error, because a host might have flashed one.
  if (path != nullptr && Mapping::of_file(path).bytes().empty()) {
    std::fprintf(stderr, "error: cannot map %s: %s\n", path, std::strerror(errno));
    return 1;
  }
  return booted ? 0 : 1;
}
