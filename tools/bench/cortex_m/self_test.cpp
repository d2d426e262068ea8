// Firmware that prints the clock ticks of a run and of a self-test, and the stack that the
// self-test uses. Unless WITH_SELF_TEST is defined, the self-test is left out, so the difference
// between the two builds gives its code size.
#include <ingot/self_test.h>

#include "model.h"
#include "platform/cortex_m/board.h"

extern "C" const std::byte ingot_slot0_begin[];

int main() {
  alignas(ingot::kAlignment) static std::byte arena[MODEL_ARENA_BYTES];
  ingot::platform::CortexMBoard hardware;
  ingot::platform::Console console;
  const ingot::platform::Board board = hardware.parts();
  const auto plan = ingot::Plan::open({ingot_slot0_begin, MODEL_PLAN_BYTES}, model_kernels);
  if (!plan) return 1;
  auto runner = ingot::Runner::create(*plan, {.arena = arena});
  if (!runner) return 1;

  const std::uint64_t start = board.clock.now();
  ingot::Status status = runner->run();
  const std::uint64_t run_ticks = board.clock.now() - start;
  const std::size_t depth = board.stack->mark();
  const std::uint64_t test_start = board.clock.now();
#ifdef WITH_SELF_TEST
  if (status) status = ingot::self_test(*runner);
#endif
  const std::uint64_t test_ticks = board.clock.now() - test_start;
  const std::size_t stack_bytes = board.stack->high_water_bytes() - depth;
  console << (status ? "passed " : "failed ") << run_ticks << " " << test_ticks << " "
          << stack_bytes << "\n";
}
