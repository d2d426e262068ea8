// Tests repeats of bands: that they run as the separate steps do, and what `Plan::open` refuses.
#include <ingot/kernels.h>
#include <ingot/self_test.h>

#include "format/write.h"
#include "host/describe.h"
#include "kernels/control/cursor.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

// Returns a plan of three convolutions, a residual sum and a global mean, in the least RAM.
Compiled compile_in_bands(const Tensor& image, CompileOptions options) {
  options.target = "cortex-m4";
  options.memory.ram_bytes = MemoryOptions::kLeastRam;
  const auto layer = [](Value x) {
    const Sweep same{.taps = 3, .before = 1, .after = 1};
    return elementwise(
        fn::kTanh, {convolve(x, weights(x, {8, 3, 3, x->shape()[3]}), nullptr, {{same, same}})});
  };
  const auto body = [&](const Values& x) {
    const Value first = layer(x[0]);
    return reduce(fn::kMean, add(first, layer(layer(first))), {1, 2}, false);
  };
  return compile_body({image}, body, options);
}

TEST_CASE("a repeat of bands gives the same bits in the same RAM, from a far smaller plan") {
  const Tensor image = random_floats({1, 40, 12, 2});
  for (const bool is_external : {false, true}) {
    CompileOptions options{.memory = {.are_all_external = is_external}};
    Loaded folded(compile_in_bands(image, options));
    options.format = 1;
    Loaded apart(compile_in_bands(image, options));
    CHECK(std::ranges::count(folded.kernels(), "control_next_band") == 1);
    CHECK(std::ranges::count(apart.kernels(), "control_next_band") == 0);
    CHECK(folded.plan().arena_bytes() == apart.plan().arena_bytes());
    CHECK(2 * folded.plan().bytes().size() < apart.plan().bytes().size());
    CHECK(folded.plan().work() == apart.plan().work() + apart.plan().step_count() + 1);
    const Tensor expected = apart.run({image})[0];
    CHECK(folded.run({image})[0] == expected);
    CHECK(describe(self_test(folded.runner()), &folded.plan()) == "success");

    // A run that was given up halfway does not disturb the next one.
    Progress abandoned;
    REQUIRE(folded.runner().resume(abandoned, folded.plan().work() / 2));
    REQUIRE(!abandoned.is_done());
    REQUIRE(folded.runner().set_input(0, image.type, image.bytes));
    for (Progress progress; !progress.is_done();) REQUIRE(folded.runner().resume(progress, 100));
    CHECK(to_bytes(folded.runner().output_bytes(0)) == expected.bytes);
  }
}

TEST_CASE("a plan opens only if each of its bands is a valid step") {
  const Bytes sound = compile_in_bands(random_floats({1, 40, 12, 2}), {.self_test = false}).plan;
  const fb::Plan& root = *fb::GetPlan(sound.data());
  const std::size_t end = 1U + at(root.steps(), 1).to_end();
  REQUIRE(end > 2);
  const auto code_after = [&](const auto& change) {
    const std::unique_ptr<fb::PlanT> plan(root.UnPack());
    const std::unique_ptr<fb::BandsT> table(bands_ending_at(root, end).UnPack());
    change(plan->steps, *table);
    plan->steps[end]->params =
        ConstantPool(plan->constants, find_target("cortex-m4")).add(serialize_params(*table));
    return Plan::open(serialize_plan(*plan), kernels::all()).error().code;
  };
  CHECK(code_after([](auto& /*steps*/, fb::BandsT& /*table*/) {}) == Code::kOk);
  const fb::Band first = at(bands_ending_at(root, end).bands(), 0);
  const auto code_with = [&](const fb::Band& band) {
    return code_after([&](auto& /*steps*/, fb::BandsT& table) { table.bands.back() = band; });
  };
  const auto onto_input = static_cast<std::int16_t>(at(at(root.steps(), 1).inputs(), 0).offset() -
                                                    at(root.steps(), 1).output()->offset());
  CHECK(code_with(first) == Code::kOk);
  for (const fb::Band& band : {
           fb::Band(first.params(), 32000, 0, 0, 0, first.to_end()),
           fb::Band(first.params(), 0, -32000, 0, 0, first.to_end()),
           fb::Band(first.params(), 1, 0, 0, 0, first.to_end()),
           fb::Band(first.params(), onto_input, 0, 0, 0, first.to_end()),
           fb::Band(first.params(), 0, 0, 4, 5, first.to_end()),
           fb::Band(1 << 30, 0, 0, 0, 0, first.to_end()),
       })
    CHECK(code_with(band) == Code::kPlanMalformed);
  CHECK(code_with({first.params(), 0, 0, 0, 0, 0}) == Code::kBadParameters);
  CHECK(code_after([](auto& /*steps*/, fb::BandsT& table) { table.order.back() = 255; }) ==
        Code::kBadParameters);
  CHECK(code_after([](auto& steps, fb::BandsT& /*table*/) { ++steps[2]->to_end; }) ==
        Code::kPlanMalformed);
  CHECK(code_after([](auto& steps, fb::BandsT& /*table*/) { steps[0]->to_end = 1; }) ==
        Code::kPlanMalformed);
  CHECK(code_after([](auto& steps, fb::BandsT& /*table*/) {
          *steps[0] = *steps[1];
          steps[0]->to_end = 0;
        }) == Code::kPlanMalformed);
}

}  // namespace
}  // namespace ingot::testing
