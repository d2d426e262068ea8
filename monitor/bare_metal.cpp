#include "monitor/bare_metal.h"

#include <array>

#include "monitor/serve.h"
#include "platform/cortex_m/board.h"

namespace ingot::monitor {

void serve_uart(KernelTable kernels) {
  // Short requests are cheap to repeat on a noisy line.
  constexpr std::uint32_t kDataBytes = 512;
  std::array<std::byte, request_buffer_bytes(kDataBytes)> buffer{};
  platform::Uart uart;
  platform::CortexMBoard board;
  Monitor monitor(board.parts(), kernels, kDataBytes);
  // A plan that faults at boot must not keep its replacement out.
  serve(monitor, uart, buffer,
        {.line_end = "\r\n", .boots_plan = !platform::restarted_after_fault()});
}

}  // namespace ingot::monitor
