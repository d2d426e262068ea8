// Framing for messages on a serial line that also carries text and noise. A frame has this layout:
//
//   kStart | contents | CRC-32 of the contents | kEnd
//
// The bytes kStart, kEnd and kEscape never occur in UTF-8, and are escaped inside a frame. Text can
// therefore be sent between frames as it is, and a reader can find the next frame after any
// corruption without needing a timer or a length field.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "platform/stream.h"

namespace ingot::monitor {

inline constexpr std::byte kStart{0xC0};
inline constexpr std::byte kEnd{0xC1};
inline constexpr std::byte kEscape{0xF5};  // The next byte has been XORed with kEscapeFlip.
inline constexpr std::byte kEscapeFlip{0x80};
inline constexpr std::size_t kChecksumBytes = sizeof(std::uint32_t);

constexpr bool is_special(std::byte byte) {
  return byte == kStart || byte == kEnd || byte == kEscape;
}

// Sends one frame whose contents are `head` followed by `data`, and flushes `sink`. The frame is
// encoded as it is sent, so no buffer is needed.
void write_frame(platform::ByteSink& sink, std::span<const std::byte> head,
                 std::span<const std::byte> data);

// Extracts valid frames from a stream of bytes, and drops frames that are corrupt or too long.
class FrameReader {
 public:
  enum class Event : std::uint8_t {
    kNone,
    kText,   // The byte is outside any frame.
    kFrame,  // The byte completes a valid frame.
  };

  // `buffer` must be large enough for the contents and the checksum of the longest expected frame.
  explicit FrameReader(std::span<std::byte> buffer) : buffer_(buffer) {}

  Event feed(std::byte byte);
  bool is_inside_frame() const { return state_ != State::kOutside; }
  // Returns the contents of the frame just received. Valid only after `feed` has returned kFrame,
  // and until `feed` is called again.
  std::span<const std::byte> contents() const { return buffer_.first(size_ - kChecksumBytes); }

 private:
  enum class State : std::uint8_t { kOutside, kInside, kEscaped, kOverflowed };

  bool has_sound_checksum() const;

  std::span<std::byte> buffer_;
  std::size_t size_ = 0;
  State state_ = State::kOutside;
};

}  // namespace ingot::monitor
