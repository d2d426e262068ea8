// Connects the monitor to a bare-metal board and its UART.
#include "monitor/bare_metal.h"

#include <array>

#include "monitor/serve.h"
#include "platform/bare_metal/board.h"

namespace ingot::monitor {

void serve_uart(KernelTable kernels, const PublicKey* key) {
  // Requests are kept short, so that resending one on a noisy line costs little.
  constexpr std::uint32_t kDataBytes = 512;
  std::array<std::byte, request_buffer_bytes(kDataBytes)> buffer{};
  platform::Uart uart;
  platform::BareMetalBoard board(key);
  Monitor monitor(board.parts(), kernels, kDataBytes);
  // Skip the stored plan after a processor fault. Otherwise a plan that faults at boot would
  // restart the board endlessly, and could never be replaced.
  serve(monitor, uart, buffer,
        {.line_end = "\r\n", .boots_plan = !platform::restarted_after_fault()});
}

}  // namespace ingot::monitor
