// Connects a `Monitor` to a byte stream, over which it receives requests and sends replies.
#pragma once

#include "monitor/frame.h"
#include "monitor/monitor.h"

namespace ingot::monitor {

// Returns the size of the buffer that `serve` needs for requests with up to `max_data_bytes` bytes
// of data.
constexpr std::size_t request_buffer_bytes(std::size_t max_data_bytes) {
  return sizeof(RequestHead) + max_data_bytes + kChecksumBytes;
}

struct ServeOptions {
  std::string_view line_end = "\n";  // A terminal on a UART needs "\r\n".
  bool boots_plan = true;
};

// Boots the monitor, and then answers requests until the stream ends. Returns the result of
// `Monitor::boot`, or false if `options.boots_plan` is false.
//
// A corrupt request gets no reply, so the host sends it again. A duplicate of the last request gets
// the same reply as before, and is not executed a second time.
bool serve(Monitor& monitor, platform::Stream& stream, std::span<std::byte> buffer,
           const ServeOptions& options = {});

}  // namespace ingot::monitor
