// `StandardStreams`, the monitor's connection to its host on Linux.
#pragma once

#include <array>
#include <span>

#include "platform/stream.h"

namespace ingot::platform {

// A `Stream` over standard input and output. It does its own buffering, because stdio would
// allocate its buffers on the heap.
class StandardStreams final : public Stream {
 public:
  std::optional<std::byte> get() override;
  void put(std::byte byte) override;
  void flush() override;

 private:
  std::array<std::byte, 4096> input_{};
  std::span<const std::byte> unread_;
  std::array<std::byte, 4096> output_{};
  std::size_t unsent_bytes_ = 0;
};

}  // namespace ingot::platform
