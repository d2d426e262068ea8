// Checksummed frames on a line that also carries text and noise:
//
//   kStart  contents  their CRC-32  kEnd
//
// The three special bytes never occur in UTF-8, and are escaped inside a frame. So text needs no
// framing, and a reader finds the next frame after any damage, with no timer and no length field.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "platform/stream.h"

namespace ingot::monitor {

inline constexpr std::byte kStart{0xC0};
inline constexpr std::byte kEnd{0xC1};
inline constexpr std::byte kEscape{0xF5};  // The next byte has kEscapeFlip inverted.
inline constexpr std::byte kEscapeFlip{0x80};
inline constexpr std::size_t kChecksumBytes = sizeof(std::uint32_t);

constexpr bool is_special(std::byte byte) {
  return byte == kStart || byte == kEnd || byte == kEscape;
}

// Sends and flushes one frame whose contents are `head` and then `data`. It needs no buffer.
void write_frame(platform::ByteSink& sink, std::span<const std::byte> head,
                 std::span<const std::byte> data);

// Picks sound frames out of a stream, and drops those that are damaged or too long.
class FrameReader {
 public:
  enum class Event : std::uint8_t {
    kNone,
    kText,   // The byte lies outside any frame.
    kFrame,  // The byte completes one.
  };

  // `buffer` must hold a frame's contents and its checksum.
  explicit FrameReader(std::span<std::byte> buffer) : buffer_(buffer) {}

  Event feed(std::byte byte);
  bool is_inside_frame() const { return state_ != State::kOutside; }
  // From kFrame until the next `feed`.
  std::span<const std::byte> contents() const { return buffer_.first(size_ - kChecksumBytes); }

 private:
  enum class State : std::uint8_t { kOutside, kInside, kEscaped, kOverflowed };

  bool has_sound_checksum() const;

  std::span<std::byte> buffer_;
  std::size_t size_ = 0;
  State state_ = State::kOutside;
};

}  // namespace ingot::monitor
