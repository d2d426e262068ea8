// Tests the SPIR-V modules that the compiler emits, and its notes on steps that get no shader.
#include <doctest/doctest.h>

#include "format/schema.h"
#include "kernels/bucketize/bucketize_generated.h"
#include "tests/vulkan/limits.h"
#include "tests/vulkan/steps.h"

namespace ingot::testing {
namespace {

// Adds a step that runs `kernel` with the parameters `p`, and reserves all of its operands in the
// arena.
template <typename Params>
void add(PlanBuilder& plan, const Kernel& kernel, const Params& p) {
  const Bytes params = serialize_params(p);
  Footprint footprint;
  REQUIRE(kernel.measure(params, footprint));
  std::vector<fb::Operand> inputs;
  inputs.reserve(kMaxInputs);
  for (const Extent& input : footprint.inputs)
    inputs.push_back(input.used() ? plan.reserve(input.bytes()) : fb::Operand());
  plan.add_step(kernel, params, inputs, plan.reserve(footprint.output.bytes()));
}

// Checks that `plan` compiles reproducibly to a valid module with exactly `loops` loops. Those are
// the loops whose iterations the compiler counts against the drivers' limit. Any other loop must
// have been unrolled.
void check_module(const PlanBuilder& plan, const VulkanOptions& options, std::size_t loops) {
  const Bytes bytes = plan.for_vulkan(options);
  CHECK(bytes == plan.for_vulkan(options));
  CHECK(check_limits(bytes) == loops);
}

TEST_CASE("a module is valid, frozen, repeatable and asks for no optional feature") {
  PlanBuilder plan;
  std::size_t loops = 1;
  fb::MatmulT product{.m = 33,
                      .n = 20,
                      .k = 50,
                      .batch = {{2, 1, 0, 0}, {3, 0, 1, 0}},
                      .packing = {8, 2},
                      .has_bias = true,
                      .requantization = {fb::Rounding::HalfEven, true, 0, -128, 127}};
  SUBCASE("gather") {
    add(plan, kernels::gather_i64, fb::GatherT{.extents = {3, 4}, .count = 9, .element_bytes = 1});
    loops = 0;
  }
  SUBCASE("bucketize") {
    add(plan, kernels::bucketize_i64_i64, fb::BucketizeT{.count = 9, .boundaries = 5});
  }
  SUBCASE("ragged rows") {
    product.n = 21;
    add(plan, kernels::matmul_i8, product);
  }
  for (const Kernel* kernel : {&kernels::matmul_f32, &kernels::matmul_i8}) {
    SUBCASE(std::string(kernel->name).c_str()) {
      add(plan, *kernel, product);
      check_module(plan, {.uses_shared_memory = true}, 4);
      product.m = 1;
      product.n = 64;
      PlanBuilder widest;
      add(widest, *kernel, product);
      check_module(widest, {.group_size = 128, .tile_columns = 16, .uses_shared_memory = true}, 4);
    }
  }
  check_module(plan, {}, loops);
}

TEST_CASE("steps of equal shape share a module, wherever their operands lie") {
  PlanBuilder plan;
  for (const std::uint32_t k : {7, 8, 7}) add_product_of_ones(plan, 2, 3, k);
  const Bytes bytes = plan.for_vulkan();
  const fb::Plan& root = open_plan(bytes).root();
  CHECK(root.shaders()->size() == 2);
  CHECK(at(root.steps(), 2).dispatch()->shader() == 0);
}

TEST_CASE("the compiler says which steps it leaves to the CPU, and why") {
  PlanBuilder plan;
  const fb::Operand sums = add_product_of_ones(plan, 1, 2, 65'534);
  add_reversal(plan, sums, plan.reserve(8));
  plan.add_step(kernels::gather_i32,
                serialize_params(fb::GatherT{.extents = {8}, .element_bytes = 1}),
                {sums, plan.constant(ints({0}))}, plan.reserve(1, fb::Region::Arena, 1));
  std::vector<std::string> notes;
  const Bytes bytes = plan.for_vulkan({}, &notes);
  CHECK(!open_plan(bytes).has_shaders());
  REQUIRE(notes.size() == 3);
  CHECK(notes[0] ==
        "step 'step 0' runs on the CPU: its shader would loop 65535 times, and some drivers stop "
        "at 65535");
  CHECK(notes[1] == "step 'step 2' runs on the CPU: its output does not start at a whole word");
  CHECK(notes[2] == "these kinds of step have no shader and run on the CPU: app_copy");
}

}  // namespace
}  // namespace ingot::testing
