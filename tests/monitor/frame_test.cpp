// Tests the framing of the monitor's protocol: escaping, checksums, and recovery from noise.
#include <doctest/doctest.h>

#include <random>

#include "tests/monitor/line.h"

namespace ingot::monitor {
namespace {

using namespace std::string_view_literals;
using Frames = std::vector<Bytes>;

Bytes every_byte() {
  Bytes bytes(256);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(i);
  return bytes;
}

TEST_CASE("a frame has the documented bytes") {
  CHECK(framed(to_bytes("1234"sv), to_bytes("56789"sv)) ==
        to_bytes("\xC0"sv) + to_bytes("123456789\x26\x39\xF4\xCB\xC1"sv));
  const Bytes escaped = framed(to_bytes("\xC0\xC1\xF5"sv));
  CHECK(to_bytes(std::span(escaped).first(7)) == to_bytes("\xC0\xF5\x40\xF5\x41\xF5\x75"sv));
}

TEST_CASE("frames carry any bytes, with text between them") {
  const Heard heard = listen(to_bytes("ok 1 - größe\n"sv) + framed(every_byte()) + framed({}) +
                             to_bytes("login: "sv));
  CHECK(heard.frames == Frames{every_byte(), {}});
  CHECK(heard.text == "ok 1 - größe\nlogin: ");
}

TEST_CASE("a frame with any one bit flipped, or any byte or tail lost, costs only itself") {
  const Bytes frame = framed(every_byte());
  const Bytes next = to_bytes("next"sv);
  const auto check = [&](const Bytes& damaged) {
    CHECK(listen(damaged + framed(next)).frames == Frames{next});
  };
  for (std::size_t i = 0; i < frame.size(); ++i) {
    for (int bit = 0; bit < 8; ++bit) {
      Bytes flipped = frame;
      flipped[i] ^= std::byte{1} << bit;
      check(flipped);
    }
    const Bytes front = to_bytes(std::span(frame).first(i));
    check(front);
    check(front + to_bytes(std::span(frame).subspan(i + 1)));
  }
}

TEST_CASE("a frame that fills the buffer is read, and a longer one is dropped") {
  const Bytes small = to_bytes("small"sv);
  const Bytes both = framed(every_byte()) + framed(small);
  CHECK(listen(both, 256 + kChecksumBytes).frames == Frames{every_byte(), small});
  for (const std::size_t buffer_bytes : {9, 200, 259}) {
    const Heard heard = listen(both, buffer_bytes);
    CHECK(heard.frames == Frames{small});
    CHECK(heard.text.empty());
  }
}

TEST_CASE("every frame is found after random noise") {
  std::mt19937 random(1);
  Bytes bytes;
  for (int i = 0; i < 500; ++i) {
    for (std::size_t count = random() % 600; count != 0; --count)
      bytes.push_back(static_cast<std::byte>(random()));
    bytes = std::move(bytes) + framed(every_byte());
  }
  CHECK(listen(bytes, 300).frames == Frames(500, every_byte()));
}

}  // namespace
}  // namespace ingot::monitor
