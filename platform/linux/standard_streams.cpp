// Implements buffered reads of standard input and buffered writes to standard output.
#include "platform/linux/standard_streams.h"

#include <unistd.h>

#include <cerrno>
#include <utility>

namespace ingot::platform {

std::optional<std::byte> StandardStreams::get() {
  if (unread_.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(STDIN_FILENO, input_.data(), input_.size()));
    if (count <= 0) return std::nullopt;
    unread_ = {input_.data(), static_cast<std::size_t>(count)};
  }
  return std::exchange(unread_, unread_.subspan(1)).front();
}

void StandardStreams::put(std::byte byte) {
  output_[unsent_bytes_++] = byte;
  if (unsent_bytes_ == output_.size()) flush();
}

void StandardStreams::flush() {
  for (std::span rest(output_.data(), std::exchange(unsent_bytes_, 0)); !rest.empty();) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(STDOUT_FILENO, rest.data(), rest.size()));
    if (count <= 0) return;  // The host has disconnected, which the next `get` will report.
    rest = rest.subspan(static_cast<std::size_t>(count));
  }
}

}  // namespace ingot::platform
