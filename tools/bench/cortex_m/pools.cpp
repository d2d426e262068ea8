// Firmware that runs a plan in two separate pools, with `count_switch` read before and after the
// run. It prints the self-test's verdict, the CRC of the run's output and the run's clock ticks.
#include <ingot/crc32.h>
#include <ingot/self_test.h>

#include "model.h"
#include "platform/cortex_m/board.h"

extern "C" {
extern const std::byte ingot_slot0_begin[];
alignas(ingot::kAlignment) std::byte fast_pool[FAST_BYTES];
volatile int count_switch;
alignas(ingot::kAlignment) std::byte slow_pool[SLOW_BYTES];
}

int main() {
  ingot::platform::CortexMBoard hardware;
  ingot::platform::Console console;
  const ingot::platform::Board board = hardware.parts();
  const auto plan = ingot::Plan::open({ingot_slot0_begin, MODEL_PLAN_BYTES}, model_kernels);
  std::array<ingot::Binding, MODEL_BINDINGS> bindings;
  const std::span<std::byte> pools[] = {fast_pool, slow_pool};
  auto runner =
      plan ? ingot::Runner::create_in_pools(*plan, pools, {.bindings = bindings}) : plan.error();
  if (!runner || !ingot::self_test(*runner) || !ingot::write_test_inputs(*runner)) {
    console << "failed\n";
    return 1;
  }
  const std::uint64_t start = board.clock.now();
  [[maybe_unused]] const int before = count_switch;
  const ingot::Status status = runner->run();
  [[maybe_unused]] const int after = count_switch;
  const std::uint64_t ticks = board.clock.now() - start;
  console << (status ? "passed " : "failed ") << ingot::crc32(runner->output_bytes(0)) << " "
          << ticks << "\n";
}
