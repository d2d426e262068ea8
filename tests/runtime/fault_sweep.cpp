// fault_sweep PLAN: makes each of the plan's kernels faulty in turn, and checks that the self-test
// names the first step that uses it.
#include <ingot/kernels.h>
#include <ingot/self_test.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <set>

#include "format/schema.h"
#include "host/os/file.h"
#include "kernels/catalog/catalog.h"

namespace {

using namespace ingot;

// The real kernel of the step under test. `float_count` is the number of that step's output
// elements if the self-test checks them as floats, and otherwise zero.
const Kernel* real = nullptr;
std::size_t float_count = 0;

// Runs the real kernel and then corrupts the first output element. An integer has its lowest bit
// flipped, and a float grows by the largest magnitude in the output.
Status run_faulty(const Call& call, Range tiles) {
  const Status status = real->run(call, tiles);
  float largest = 1e-3F;
  for (const float value : std::span(call.out<float>(), float_count))
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  if (float_count != 0) {
    *call.out<float>() += largest;
  } else {
    *call.output ^= std::byte{1};
  }
  return status;
}

Status test_with(const Bytes& bytes, const Kernel& replacement) {
  std::vector<const Kernel*> table{&replacement};
  std::ranges::copy(kernels::all(), std::back_inserter(table));
  const Plan plan = *Plan::open(bytes, table);
  Bytes arena(plan.arena_bytes());
  Bytes state(plan.state_bytes());
  return self_test(*Runner::create(plan, {.arena = arena, .state = state}));
}

}  // namespace

int main(int argc, char** argv) {
  const Bytes bytes = argc == 2 ? read_file(argv[1]) : Bytes();
  const Result<Plan> plan = Plan::open(bytes, kernels::all());
  if (!plan || !plan->has_self_test()) {
    std::puts("usage: fault_sweep PLAN, which must have a self-test");
    return 2;
  }
  int misses = 0;
  std::set<const Kernel*> tried;
  for (std::uint32_t step = 0; step < plan->step_count(); ++step) {
    real = plan->step(step).kernel;
    if (!tried.insert(real).second) continue;
    const fb::Fingerprint& print = at(plan->root().self_test()->steps(), step);
    const std::size_t size = print.run_bytes() != 0
                                 ? print.run_bytes()
                                 : at(plan->root().steps(), step).output()->bytes();
    const bool is_probed =
        print.check() == fb::Check::Unchecked && entry_of(*real).result == Type::kFloat32;
    float_count = print.check() == fb::Check::Floats || is_probed ? size / sizeof(float) : 0;
    Kernel faulty = *real;
    faulty.run = run_faulty;
    const Status status = test_with(bytes, faulty);
    if (status.code == Code::kStepDiverged && status.step == step) continue;
    std::printf("a faulty %s in step %u was not named\n", std::string(real->name).c_str(), step);
    ++misses;
  }
  return misses == 0 ? 0 : 1;
}
