// The fuzz target for the runtime: it opens arbitrary bytes as a plan, and runs whatever opens.
#include <ingot/kernels.h>
#include <ingot/self_test.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

#include "base/expect.h"
#include "format/header.h"
#include "format/schema.h"
#include "format/write.h"
#include "host/bytes.h"
#include "tests/fuzz/targets.h"

namespace ingot::fuzz {
namespace {

constexpr std::uint64_t kMostWork = 200'000;
constexpr std::size_t kMostEntryPoints = 4;
constexpr std::size_t kMostRegionBytes = 1 << 18;

// An aligned heap allocation of exactly the requested size, so that AddressSanitizer detects any
// access outside it.
class Block {
 public:
  explicit Block(std::size_t size)
      : bytes_(new(std::align_val_t{kAlignment}) std::byte[size]()), size_(size) {}
  explicit Block(std::span<const std::byte> contents) : Block(contents.size()) {
    std::ranges::copy(contents, bytes_.get());
  }

  std::span<std::byte> bytes() const { return {bytes_.get(), size_}; }

 private:
  struct Free {
    void operator()(std::byte* bytes) const {
      operator delete[](bytes, std::align_val_t{kAlignment});
    }
  };
  std::unique_ptr<std::byte[], Free> bytes_;
  std::size_t size_;
};

// Runs the kernel of `step` on copies of its operands. Each copy is a separate `Block` of exactly
// the size that the kernel's footprint declares, so the sanitizer sees any overrun.
void run_alone(const Runner& runner, const fb::Step& step, Isa isa) {
  const Kernel& kernel = *runner.plan().kernel(step.kernel());
  std::vector<Block> blocks;
  const auto own = [&](const fb::Operand& operand, std::uint64_t bytes) {
    return blocks.emplace_back(runner.read(operand).first(static_cast<std::size_t>(bytes))).bytes();
  };
  const std::span<const std::byte> params = own(*step.params(), step.params()->bytes());
  Footprint footprint;
  expect(kernel.measure(params, footprint));
  Call call{.params = params.data(),
            .output = own(*step.output(), footprint.output.bytes()).data(),
            .isa = isa};
  for (std::size_t i = 0; i < kMaxInputs; ++i) {
    if (footprint.inputs[i].used())
      call.inputs[i] = own(at(step.inputs(), i), footprint.inputs[i].bytes()).data();
  }
  if (step.scratch() != nullptr) call.scratch = own(*step.scratch(), step.scratch()->bytes());
  const std::uint32_t tiles = kernel.count_tiles(call);
  for (const Range half : {Range{tiles / 2, tiles}, Range{0, tiles / 2}}) {
    if (half.size() != 0 && !kernel.run(call, half)) return;
  }
}

}  // namespace

// Corrects the length and the checksum in the plan's header first, so that the input reaches the
// later checks. The input's original checksum chooses the instruction set.
void run_plan(std::span<const std::byte> data) {
  if (data.size() < sizeof(Header)) return;
  const Block file(data);
  Header header = read_header(data.data());
  header.plan_bytes = static_cast<std::uint32_t>(data.size());
  std::memcpy(file.bytes().data(), &header, sizeof header);
  seal(file.bytes());
  const auto chosen = kIsas[header.checksum % kIsas.size()];
  const Isa isa = is_available(chosen) ? chosen : best_isa();

  const Result<Plan> first = Plan::open(file.bytes(), kernels::all(), {.max_work = kMostWork});
  if (!first || first->entry_point_count() > kMostEntryPoints) return;
  // The self-test runs every entry point, so each must keep to the limit.
  for (std::size_t i = 1; i < first->entry_point_count(); ++i) {
    if (first->entry_point(i, {.max_work = kMostWork}).error().code == Code::kTooMuchWork) return;
  }
  const Result<Plan> plan = first->entry_point(header.checksum / 16 % first->entry_point_count());
  if (!plan) return;
  delete plan->root().UnPack();  // Unpacking reads every field of the verified plan.
  if (std::max({plan->arena_bytes(), plan->state_bytes(), plan->external_bytes()}) >
      kMostRegionBytes)
    return;
  const Block arena(plan->arena_bytes());
  const Block state(plan->state_bytes());
  const Block external(plan->external_bytes());
  std::vector<Block> banks;
  std::vector<std::span<std::byte>> pools;
  for (std::size_t i = 0; i < plan->pool_count() && !plan->is_for_vulkan(); ++i)
    pools.push_back(banks.emplace_back(plan->pool(i).bytes).bytes());
  std::vector<Binding> bindings(plan->binding_count());
  RunnerOptions options{
      .arena = arena.bytes(), .state = state.bytes(), .external = external.bytes(), .isa = isa};
  if (!pools.empty()) options.bindings = bindings;
  Result<Runner> runner = pools.empty() ? Runner::create(*plan, options)
                                        : Runner::create_in_pools(*plan, pools, options);
  expect(static_cast<bool>(runner));
  std::array<char, 256> text{};
  TextBuffer report(text);
  describe(report, self_test(*runner, &report));
  describe(report, write_test_inputs(*runner));
  for (std::size_t i = 0; i < plan->length_count(); ++i)
    describe(report, runner->set_length(i, plan->length(i).least));
  for (Progress progress; !progress.is_done();)
    describe(report, runner->resume(progress, kMostWork / 8));
  for (std::size_t axis = 0; axis < kMaxRank; ++axis)
    report << runner->input_extent(0, axis) << runner->output_extent(0, axis);
  for (std::uint32_t i = 0; i < plan->step_count(); ++i) {
    run_alone(*runner, at(plan->root().steps(), i), isa);
    describe(report, runner->run_steps({i, i + 1}));
  }
}

}  // namespace ingot::fuzz
