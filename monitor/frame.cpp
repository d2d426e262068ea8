// Encodes and decodes the monitor's frames.
#include "monitor/frame.h"

#include <ingot/crc32.h>

#include <algorithm>
#include <utility>

#include "monitor/protocol.h"

namespace ingot::monitor {

void write_frame(platform::ByteSink& sink, std::span<const std::byte> head,
                 std::span<const std::byte> data) {
  const std::uint32_t checksum = crc32(data, crc32(head));
  sink.put(kStart);
  for (const auto part : {head, data, bytes_of(checksum)}) {
    for (const std::byte byte : part) {
      if (is_special(byte)) sink.put(kEscape);
      sink.put(is_special(byte) ? byte ^ kEscapeFlip : byte);
    }
  }
  sink.put(kEnd);
  sink.flush();
}

FrameReader::Event FrameReader::feed(std::byte byte) {
  if (byte == kStart) {
    state_ = State::kInside;
    size_ = 0;
  } else if (byte == kEnd) {
    const bool is_whole = std::exchange(state_, State::kOutside) == State::kInside;
    if (is_whole && has_sound_checksum()) return Event::kFrame;
  } else if (state_ == State::kOutside) {
    return Event::kText;
  } else if (size_ == buffer_.size()) {
    state_ = State::kOverflowed;
  } else if (byte == kEscape) {
    state_ = State::kEscaped;
  } else {
    buffer_[size_++] = state_ == State::kEscaped ? byte ^ kEscapeFlip : byte;
    state_ = State::kInside;
  }
  return Event::kNone;
}

bool FrameReader::has_sound_checksum() const {
  if (size_ < kChecksumBytes) return false;
  const std::uint32_t checksum = crc32(contents());
  return std::ranges::equal(bytes_of(checksum), buffer_.first(size_).last(kChecksumBytes));
}

}  // namespace ingot::monitor
