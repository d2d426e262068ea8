// A streaming model: the plan remembers earlier frames in its state, which the application only
// provides and resets.
#include <ingot/runner.h>

#include <cstdio>
#include <string_view>

#include "knock.h"  // From ingot_add_model.

namespace {

alignas(ingot::kAlignment) std::byte arena[KNOCK_ARENA_BYTES];
alignas(ingot::kAlignment) std::byte state[KNOCK_STATE_BYTES];

// A character for each frame; '#' is a knock.
ingot::Status listen(ingot::Runner& runner, std::string_view recording) {
  runner.reset();  // Forget the recording before.
  std::printf("%.*s\n", static_cast<int>(recording.size()), recording.data());
  for (const char frame : recording) {
    runner.input<float>(0)[0] = frame == '#' ? 0.8F : 0.1F;
    if (const auto status = runner.run(); !status) return status;
    std::putchar(runner.output<float>(0)[0] > 0.5F ? '^' : ' ');
  }
  std::putchar('\n');
  return {};
}

}  // namespace

int main() {
  const auto plan = ingot::Plan::open(knock_plan(), knock_kernels);
  if (!plan) return 1;
  auto runner = ingot::Runner::create(*plan, {.arena = arena, .state = state});
  return runner && listen(*runner, "..#...#.........#.") && listen(*runner, "..#.........#....#")
             ? 0
             : 1;
}
