// The smallest firmware that opens a plan in flash and runs it, for measuring code size. If EMPTY
// is defined, the program does nothing, which gives the baseline to subtract.
#ifndef EMPTY
#include <ingot/runner.h>

#include "model.h"

extern "C" const std::byte ingot_slot0_begin[];
alignas(ingot::kAlignment) static std::byte arena[MODEL_ARENA_BYTES];
#endif

int main() {
#ifndef EMPTY
  const auto plan = ingot::Plan::open({ingot_slot0_begin, MODEL_PLAN_BYTES}, model_kernels);
  if (!plan) return 1;
  auto runner = ingot::Runner::create(*plan, {.arena = arena});
  if (!runner) return 1;
  runner->input<std::int8_t>(0)[0] = 1;
  return runner->run() ? runner->output<std::int8_t>(0)[0] : 1;
#endif
}
