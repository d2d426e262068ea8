// Firmware that overflows its stack. It must fault before it reaches a plan's slot, and then start
// over with its data as new.
#include <cerrno>

#include "platform/bare_metal/board.h"
#include "platform/riscv/core.h"

extern "C" std::uint32_t ingot_stack_begin[];

namespace {

volatile int initialised = 7;
volatile int zeroed;
thread_local volatile int own = 9;

}  // namespace

int main() {
  using namespace ingot::platform;
  const bool is_as_new = initialised == 7 && zeroed == 0 && own == 9 && errno == 0;
  errno = EDOM;
  const bool has_own_room = zeroed == 0 && own == 9;
  initialised = 1;
  zeroed = 1;
  own = 1;
  if (!restarted_after_fault()) reg(reinterpret_cast<std::uintptr_t>(ingot_stack_begin) - 4) = 0;
  Console().write(is_as_new && has_own_room ? "started over\n" : "the data is wrong\n");
  constexpr std::uintptr_t kPower = 0x10'0000;
  constexpr std::uint32_t kOff = 0x5555;
  reg(kPower) = kOff;
}
