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

TEST_CASE("a program's output counts only if it succeeds") {
  CHECK(Child({"pwd"}, Child::Ending::kKill, "/").finish() == "/\n");
  CHECK(Child({"echo", "a  $b"}).finish() == "a  $b\n");
  CHECK_FALSE(Child(words_to_run("echo half; exit 1")).finish().has_value());
  CHECK_THROWS_AS(Child({"no such program"}), NoSuchProgram);
}

TEST_CASE("writing to a child that has exited does not end this program") {
  Child child({"true"});
  const Deadline deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  CHECK(child.read(deadline).empty());
  CHECK(child.has_hung_up());
  for (int i = 0; i < 3; ++i) child.write(std::string(1 << 20, 'x'), deadline);
  CHECK(child.stop() == "exited with status 0");
}

}  // namespace
}  // namespace ingot
