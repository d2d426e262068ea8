// The `main` function of `ingot-monitor [PLAN]`, which runs the monitor on a Linux board and talks
// to the host over standard input and output.
#include <ingot/kernels.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "monitor/built_in_key.h"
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
  platform::LinuxBoard board(path, monitor::kBuiltInKey);
  monitor::Monitor monitor(board.parts(), kernels::all(), kDataBytes);
  const bool booted = serve(monitor, streams, buffer);
  // A missing plan file is reported only on exit, because the host could have created the file with
  // `ingot flash` while the monitor was serving.
  if (path != nullptr && Mapping::of_file(path).bytes().empty()) {
    std::fprintf(stderr, "error: cannot map %s: %s\n", path, std::strerror(errno));
    return 1;
  }
  return booted ? 0 : 1;
}
