// Tests pools and prefetching: the planner's choices, runs in separate banks, the hook for DMA, and
// what the compiler and the runtime refuse.
#include <ingot/dma.h>
#include <ingot/ingot.h>
#include <ingot/kernels.h>
#include <ingot/self_test.h>

#include <cstring>

#include "format/pools.h"
#include "format/write.h"
#include "host/describe.h"
#include "kernels/control/cursor.h"
#include "tests/compiler/onnx_text.h"

namespace ingot::testing {
namespace {

// The image takes 3,840 bytes, and each layer 15,360.
Tensor pooled_image() { return random_floats({1, 40, 12, 2}); }

Compiled compile_in_pools(const MemoryOptions& memory, CompileOptions options = {}) {
  options.target = "cortex-m4";
  options.memory = memory;
  const auto layer = [](Value x, std::int64_t taps) {
    const Sweep same{.taps = taps, .before = taps / 2, .after = taps / 2};
    return elementwise(fn::kTanh, {convolve(x, weights(x, {8, taps, taps, x->shape()[3]}), nullptr,
                                            {{same, same}})});
  };
  const auto body = [&](const Values& x) {
    const Value first = layer(x[0], 3);
    return reduce(fn::kMean, add(first, layer(layer(first, 3), 1)), {1, 2}, false);
  };
  return compile_body({pooled_image()}, body, options);
}

// Runs a plan in a separate allocation of the exact size for each pool.
struct Banked {
  explicit Banked(Bytes plan_bytes)
      : bytes(std::move(plan_bytes)),
        plan(open_own_plan(bytes)),
        bindings(plan.binding_count()),
        external(plan.external_bytes()) {
    for (std::size_t i = 0; i < plan.pool_count(); ++i) banks.emplace_back(plan.pool(i).bytes);
    pools.assign(banks.begin(), banks.end());
  }

  Result<Runner> create(Accelerator* accelerator = nullptr) {
    return Runner::create_in_pools(
        plan, pools, {.bindings = bindings, .external = external, .accelerator = accelerator});
  }

  Bytes run(Accelerator* accelerator = nullptr) {
    Result<Runner> runner = create(accelerator);
    REQUIRE(runner);
    CHECK(describe(self_test(*runner), &plan) == "success");
    REQUIRE(runner->set_input(0, Type::kFloat32, pooled_image().bytes));
    REQUIRE(runner->run());
    return to_bytes(runner->output_bytes(0));
  }

  Bytes bytes;
  Plan plan;
  std::vector<Binding> bindings;
  Bytes external;
  std::vector<Bytes> banks;
  std::vector<std::span<std::byte>> pools;
};

const Bytes& unpooled_result() {
  static const Bytes result = Loaded(compile_in_pools({})).run({pooled_image()})[0].bytes;
  return result;
}

// A controller that spoils the destination at once, and copies only when it is waited for.
struct LateDma {
  static void start(void* context, void* to, const void* from, std::size_t bytes) {
    auto& self = *static_cast<LateDma*>(context);
    CHECK(self.to == nullptr);
    std::memset(to, 0xEE, bytes);
    self = {to, from, bytes, self.transfers + 1};
  }
  static void wait(void* context) {
    auto& self = *static_cast<LateDma*>(context);
    REQUIRE(self.to != nullptr);
    std::memcpy(std::exchange(self.to, nullptr), self.from, self.bytes);
  }

  void* to = nullptr;
  const void* from = nullptr;
  std::size_t bytes = 0;
  int transfers = 0;
};

TEST_CASE(
    "a plan gives the same bits in separate pools as in one block, and keeps to their sizes") {
  const std::vector<std::vector<RamPool>> choices{
      {{"only", 12000}},
      {{"fast", 6000}, {"slow", 1 << 20}},
      {{"a", 1000}, {"none", 0}, {"b", 3000}, {"c", 9000}}};
  for (const std::vector<RamPool>& pools : choices) {
    for (const bool has_extras : {false, true}) {
      const Compiled compiled = compile_in_pools(
          {.are_all_external = has_extras, .pools = pools, .prefetches = has_extras},
          {.threads = has_extras ? 2U : 1U});
      Banked banked(compiled.plan);
      REQUIRE(banked.plan.pool_count() == pools.size());
      for (std::size_t i = 0; i < pools.size(); ++i) {
        CHECK(banked.plan.pool(i).name == pools[i].name);
        CHECK(banked.plan.pool(i).bytes <= pools[i].bytes);
      }
      CHECK_FALSE(banked.plan.consumes_inputs());
      CHECK(banked.run() == unpooled_result());
      CHECK(Loaded(compiled).run({pooled_image()})[0].bytes == unpooled_result());
    }
  }
}

TEST_CASE("bands bring the layers into a small fast pool, and the input stays in the slow one") {
  const Banked banked(
      compile_in_pools({.pools = {{"fast", 7000}, {"slow", 1 << 20}}}, {.format = 1}).plan);
  const fb::Plan& root = banked.plan.root();
  CHECK(find_pool(root, at(root.inputs(), 0).data()->offset()).pool == 1);
  for (const fb::Step* step : *root.steps())
    CHECK(find_pool(root, step->output()->offset()).pool == 0);

  const Banked roomy(compile_in_pools({.pools = {{"fast", 1 << 20}, {"slow", 1 << 20}}}).plan);
  CHECK(roomy.plan.pool(1).bytes == 0);
  CHECK(roomy.plan.step_count() < 10);
}

TEST_CASE("pools that are too small are refused with a size that fits") {
  const auto number_at_end = [](const std::string& text, const std::string& before) {
    check_mentions(text, {before});
    return std::stoul(text.substr(text.find(before) + before.size()));
  };
  for (MemoryOptions memory : {MemoryOptions{.pools = {{"slow", 100}}},
                               MemoryOptions{.pools = {{"fast", 1000}, {"slow", 100}}}}) {
    std::size_t& size = memory.pools.back().bytes;
    size = number_at_end(error_of([&] { compile_in_pools(memory); }), "--pool slow=");
    CHECK(Banked(compile_in_pools(memory).plan).run() == unpooled_result());
  }
  MemoryOptions memory{
      .ram_bytes = 1000, .pools = {{"fast", 3000}, {"slow", 1 << 20}}, .prefetches = true};
  memory.ram_bytes = number_at_end(error_of([&] { compile_in_pools(memory); }), "The least is ");
  Banked least(compile_in_pools(memory).plan);
  CHECK(least.plan.arena_bytes() + Runner::size_bytes(4) + 2 * Binding::size_bytes(4) <=
        memory.ram_bytes);
  CHECK(least.run() == unpooled_result());
}

TEST_CASE("entry points share pools, and a runner switches only to one with the same pools") {
  const auto negation = [](const std::string& name, int count) {
    return ModelFile{
        name, model(fmt::format("g (float[{0}] x) => (float[{0}] y) {{ y = Neg(x) }}", count))};
  };
  const MemoryOptions memory{.pools = {{"fast", 512}, {"slow", 4096}}};
  Banked banked(compile({negation("few", 8), negation("many", 100)}, {.memory = memory}).plan);
  CHECK(banked.plan.pool(0).bytes == 400);
  CHECK(banked.plan.pool(1).bytes == 400);
  Runner runner = *banked.create();
  CHECK(describe(self_test(runner), &banked.plan) == "success");

  const std::unique_ptr<fb::PlanT> first(banked.plan.root().UnPack());
  const std::unique_ptr<fb::PlanT> second(banked.plan.entry_point(1)->root().UnPack());
  second->pools.clear();
  Banked uneven(to_bytes(serialize_plan(*first, {second.get(), 1})));
  CHECK(uneven.create()->select(*uneven.plan.entry_point(1)).code == Code::kPlanMalformed);
}

TEST_CASE("wrong options for pools are refused") {
  const auto refusal = [](const MemoryOptions& memory, const CompileOptions& options = {}) {
    return error_of([&] { compile_in_pools(memory, options); });
  };
  check_mentions(refusal({.prefetches = true}), {"--prefetch", "--pool"});
  check_mentions(refusal({.pools = {{"a b", 64}}}), {"'a b' cannot name a pool"});
  check_mentions(refusal({.pools = {{"tcm", 64}, {"TCM", 64}}}), {"'TCM' twice"});
  check_mentions(refusal({.pools = std::vector<RamPool>(kMostPools + 1)}), {"at most 8 pools"});
  check_mentions(refusal({.pools = {{"tcm", 64}}}, {.vulkan = VulkanOptions()}), {"--vulkan"});
}

TEST_CASE("a DMA controller copies weights while other steps run, and is waited for in time") {
  Banked banked(compile_in_pools({.pools = {{"fast", 1 << 20}}, .prefetches = true}).plan);
  const auto* steps = banked.plan.root().steps();
  CHECK(std::count_if(steps->begin(), steps->end(), [](auto step) { return step->prefetches(); }) ==
        3);
  LateDma late;
  Dma dma(LateDma::start, LateDma::wait, &late);
  CHECK(banked.run(&dma) == unpooled_result());
  CHECK(late.to == nullptr);

  late.transfers = 0;
  Runner runner = *banked.create(&dma);
  const Range all{0, steps->size()};
  int overlapped = 0;
  for (std::uint32_t next = 0; (next = dma.run(runner, {next, all.end})) != all.end; ++next)
    overlapped += late.to != nullptr ? 1 : 0;
  CHECK(late.transfers == 3);
  CHECK(overlapped == 2);

  Dma broken([](void*, void*, const void*, std::size_t) {}, [](void*) {});
  runner = *banked.create(&broken);
  CHECK(self_test(runner).code == Code::kStepDiverged);
}

TEST_CASE("the C API lists pools, runs in them and takes a hook for DMA") {
  Banked banked(
      compile_in_pools({.pools = {{"fast", 9000}, {"slow", 1 << 20}}, .prefetches = true}).plan);
  ingot_plan plan;
  REQUIRE(
      ingot_plan_open(&plan, banked.bytes.data(), banked.bytes.size(), ingot_all_kernels(), nullptr)
          .code == INGOT_OK);
  REQUIRE(ingot_plan_pool_count(&plan) == 2);
  CHECK(std::string(ingot_plan_pool(&plan, 1).name) == "slow");
  CHECK(ingot_plan_pool(&plan, 0).capacity_bytes == 9000);
  CHECK(ingot_plan_pool(&plan, 2).bytes == 0);
  std::array<ingot_pool, 2> pools{};
  for (std::size_t i = 0; i < 2; ++i)
    pools.at(i) = {banked.banks[i].data(), ingot_plan_pool(&plan, i).bytes};
  LateDma late;
  ingot_dma dma;
  std::array<ingot_binding, 2> bindings{};
  ingot_runner_options options{};
  options.bindings = bindings.data();
  options.binding_count = bindings.size();
  options.accelerator = ingot_dma_init(&dma, LateDma::start, LateDma::wait, &late);
  ingot_runner runner;
  CHECK(ingot_runner_create_in_pools(&runner, &plan, pools.data(), 1, &options).code ==
        INGOT_ARENA_TOO_SMALL);
  REQUIRE(ingot_runner_create_in_pools(&runner, &plan, pools.data(), 2, &options).code == INGOT_OK);
  CHECK(ingot_self_test(&runner, nullptr, nullptr, 0).code == INGOT_OK);
  CHECK(late.transfers > 0);
}

TEST_CASE("a runner refuses pools that are short, misaligned or overlapping") {
  Banked banked(
      compile_in_pools({.are_all_external = true, .pools = {{"fast", 6000}, {"slow", 1 << 20}}})
          .plan);
  const std::span<std::byte> slow = banked.pools[1];
  Runner runner = *banked.create();
  CHECK(runner.bind_output(0, Type::kFloat32, slow.last(32)).code == Code::kMemoryOverlaps);
  const auto with_fast = [&](std::span<std::byte> fast) {
    banked.pools[0] = fast;
    return banked.create().error();
  };
  Bytes spare(8192);
  CHECK(with_fast(std::span(spare).first(16)).value == banked.plan.pool(0).bytes);
  CHECK(with_fast(std::span(spare).subspan(8)).code == Code::kMemoryMisaligned);
  CHECK(with_fast(slow).code == Code::kMemoryOverlaps);
  CHECK(with_fast(spare).code == Code::kOk);
  banked.bindings.pop_back();
  CHECK(banked.create().error().code == Code::kTooFewBindings);
}

TEST_CASE("a plan whose pools do not divide its arena between its operands does not open") {
  const Bytes good = compile_in_pools({.pools = {{"fast", 7000}, {"slow", 1 << 20}}}).plan;
  const auto open_changed = [&](auto change) {
    const std::unique_ptr<fb::PlanT> plan(fb::GetPlan(good.data())->UnPack());
    change(*plan);
    const Bytes bytes = to_bytes(serialize_plan(*plan));
    return Plan::open(bytes, kernels::all()).error().code;
  };
  CHECK(open_changed([](fb::PlanT&) {}) == Code::kOk);
  CHECK(open_changed([](fb::PlanT& p) { p.pools[0]->bytes += 16; }) == Code::kPlanMalformed);
  CHECK(open_changed([](fb::PlanT& p) { p.pools.pop_back(); }) == Code::kPlanMalformed);
  CHECK(open_changed([](fb::PlanT& p) {
          fb::Operand& output = p.steps[1]->output;
          output = {p.pools[0]->bytes - 16, output.bytes(), fb::Region::Arena};
        }) == Code::kBadOperand);
  // A band may not move its output into another pool, even into one that has room for it.
  const auto shift_a_band = [](bool is_in_new_pool) {
    return [=](fb::PlanT& p) {
      const auto end = std::ranges::find_if(p.steps, [&](const auto& step) {
        return p.kernels[step->kernel] == "control_next_band";
      });
      REQUIRE(end != p.steps.end());
      const auto& table = *flatbuffers::GetRoot<fb::Bands>(&p.constants[(*end)->params.offset()]);
      auto& band = const_cast<fb::Band&>(at(table.bands(), 0));
      band = {band.params(), static_cast<std::int16_t>(p.arena_bytes), 0, 0, 0, band.to_end()};
      p.pools.push_back(
          std::make_unique<fb::ArenaPoolT>(fb::ArenaPoolT{.name = "new", .bytes = 16384}));
      p.arena_bytes += 16384;
      if (!is_in_new_pool) p.pools.clear();
    };
  };
  CHECK(open_changed(shift_a_band(false)) == Code::kOk);
  CHECK(open_changed(shift_a_band(true)) == Code::kPlanMalformed);
}

}  // namespace
}  // namespace ingot::testing
