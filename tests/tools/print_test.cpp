// Tests the helpers that format text for a terminal: escaping control characters, and counts.
#include "host/print.h"

#include <doctest/doctest.h>

namespace ingot::tools {
namespace {

TEST_CASE("text in any script is printable as it is") {
  CHECK(printable("größe/層_1 𝑥 {}") == "größe/層_1 𝑥 {}");
}

TEST_CASE("controls and broken UTF-8 are spelled out") {
  CHECK(printable("\x1B[2J\n\x7F") == R"(\x1b[2J\x0a\x7f)");
  CHECK(printable("\xC2\x9B") == R"(\xc2\x9b)");
  CHECK(printable("\xC0\x9B \xED\xA0\x80 \xE5\xB1") == R"(\xc0\x9b \xed\xa0\x80 \xe5\xb1)");
}

TEST_CASE("counts read well") {
  CHECK(count_of(1, "step") == "1 step");
  CHECK(count_of(1'002'030, "step") == "1,002,030 steps");
}

}  // namespace
}  // namespace ingot::tools
