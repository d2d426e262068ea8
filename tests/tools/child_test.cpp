// Tests the child processes through which the command reaches emulators and remote monitors.
#include "host/os/child.h"

#include <doctest/doctest.h>

namespace ingot {
namespace {

TEST_CASE("stopping a child a second time signals no other process") {
  Child child({"/bin/sh", "-c", "exit 3"});
  CHECK(child.stop() == "exited with status 3");
  CHECK(child.stop() == "has already ended");
}

}  // namespace
}  // namespace ingot
