// The monitor behind a stream.
#pragma once

#include "monitor/frame.h"
#include "monitor/monitor.h"

namespace ingot::monitor {

// The buffer that `serve` needs to receive requests with this much data.
constexpr std::size_t request_buffer_bytes(std::size_t max_data_bytes) {
  return sizeof(RequestHead) + max_data_bytes + kChecksumBytes;
}

struct ServeOptions {
  std::string_view line_end = "\n";  // A terminal on a UART needs "\r\n".
  bool boots_plan = true;
};

// Boots the monitor and answers requests until the stream ends. Returns what `Monitor::boot` did.
//
// A damaged request gets no answer, so the host sends it again. A repeat of the last request gets
// the same reply and is not carried out twice.
bool serve(Monitor& monitor, platform::Stream& stream, std::span<std::byte> buffer,
           const ServeOptions& options = {});

}  // namespace ingot::monitor
