// Usage: races PLAN...
//
// Runs each plan on one thread and on three, and checks that the outputs are equal. `./dev races`
// builds this program with ThreadSanitizer, which reports any data race.
#include <ingot/kernels.h>
#include <ingot/mapping.h>
#include <ingot/self_test.h>
#include <ingot/thread_pool.h>

#include <cstdio>
#include <vector>

#include "base/expect.h"

namespace ingot {
namespace {

std::vector<std::byte> outputs_of(const Plan& plan, Threads* threads) {
  std::vector<std::byte> memory(plan.arena_bytes() + plan.state_bytes() + 2 * kAlignment);
  Arena arena(memory);
  Runner runner = *Runner::create(plan, arena, {.threads = threads});
  expect(write_test_inputs(runner) && runner.run());
  std::vector<std::byte> outputs;
  for (std::size_t i = 0; i < plan.output_count(); ++i)
    outputs.insert(outputs.end(), runner.output_bytes(i).begin(), runner.output_bytes(i).end());
  return outputs;
}

}  // namespace
}  // namespace ingot

int main(int argc, char** argv) {
  using namespace ingot;
  // ThreadSanitizer needs a large stack for each thread.
  constexpr std::size_t kStackBytes = 4 << 20;
  const Mapping stacks = Mapping::of_zeros(2 * kStackBytes);
  ThreadPool pool(stacks.bytes(), kStackBytes);
  expect(pool.count() == 3 && argc > 1);
  for (const char* path : std::span(argv, static_cast<std::size_t>(argc)).subspan(1)) {
    const Mapping file = Mapping::of_file(path);
    const Plan plan = *Plan::open(file.bytes(), kernels::all());
    const bool agrees = outputs_of(plan, &pool) == outputs_of(plan, nullptr);
    std::printf("%s: %s, on up to %u threads\n", path, agrees ? "same" : "DIFFERENT",
                plan.threads());
    if (!agrees) return 1;
  }
}
