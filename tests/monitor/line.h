// An in-memory serial line for the monitor's tests, with helpers that encode and decode frames.
#pragma once

#include <string>

#include "host/bytes.h"
#include "monitor/frame.h"

namespace ingot::monitor {

// A fake serial line. Reads come from `incoming`, and writes are appended to `outgoing`.
struct Line final : platform::Stream {
  std::optional<std::byte> get() override {
    if (position == incoming.size()) return std::nullopt;
    return incoming[position++];
  }
  void put(std::byte byte) override { outgoing.push_back(byte); }

  Bytes incoming;
  std::size_t position = 0;
  Bytes outgoing;
};

inline Bytes operator+(Bytes a, const Bytes& b) {
  for (const std::byte byte : b) a.push_back(byte);
  return a;
}

inline Bytes framed(std::span<const std::byte> head, std::span<const std::byte> data = {}) {
  Line line;
  write_frame(line, head, data);
  return line.outgoing;
}

struct Heard {
  std::vector<Bytes> frames;
  std::string text;
};

inline Heard listen(const Bytes& bytes, std::size_t buffer_bytes = 1024) {
  Bytes buffer(buffer_bytes);
  FrameReader reader(buffer);
  Heard heard;
  for (const std::byte byte : bytes) {
    const FrameReader::Event event = reader.feed(byte);
    if (event == FrameReader::Event::kFrame) heard.frames.push_back(to_bytes(reader.contents()));
    if (event == FrameReader::Event::kText) heard.text += static_cast<char>(byte);
  }
  return heard;
}

}  // namespace ingot::monitor
