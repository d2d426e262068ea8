// Tests the threads with which the command runs plans on Windows and macOS.
#include <doctest/doctest.h>

#include <array>

#include "tools/device/desktop/board.h"

namespace ingot::tools {
namespace {

TEST_CASE("each share runs once in every turn, and no other does") {
  DesktopBoard board;
  CHECK(board.parts().cores->start_threads(1, 8) == nullptr);
  Threads* const threads = board.parts().cores->start_threads(8, 3);
  REQUIRE(threads->count() == 3);
  std::array<int, 3> calls{};
  const auto count = [](void* all, std::uint32_t index) { ++static_cast<int*>(all)[index]; };
  for (std::uint32_t turn = 0; turn < 30; ++turn) threads->run(1 + turn % 3, count, calls.data());
  CHECK(calls == std::array{30, 20, 10});
}

}  // namespace
}  // namespace ingot::tools
