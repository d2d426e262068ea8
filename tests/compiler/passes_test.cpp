// Tests the graph passes around matmuls and gathers, by checking which kernels remain in the plan.
#include <algorithm>

#include "compiler/import/activations.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

Value dense(Value x) { return matmul(x, weights(x, {x->shape().back(), 6})); }
Names kernels_of(const Shape& input, Value (*body)(Value)) {
  return check_against_folding({random_floats(input)}, [&](const Values& x) { return body(x[0]); });
}

TEST_CASE("absorb_transposes lets a product read its second operand transposed") {
  CHECK(kernels_of({2, 9, 5}, [](Value x) { return matmul(x, swap_last_axes(x)); }) ==
        Names{"matmul_f32"});
  CHECK(kernels_of({3, 3, 3}, [](Value x) { return matmul(x, transpose(x, AxisList{2, 0, 1})); }) ==
        Names{"copy", "matmul_f32"});
}

TEST_CASE("fold_scale_and_bias folds what varies only by channel") {
  CHECK(kernels_of({4, 5}, [](Value x) {
          return subtract(multiply(add(weights(x, {1, 6}), dense(x)), weights(x, {6})),
                          scalar(x, 2));
        }) == Names{"matmul_f32"});
  CHECK(kernels_of({6, 5}, [](Value x) { return add(dense(x), weights(x, {6, 1})); }).size() == 2);
  CHECK(kernels_of({6, 5}, [](Value x) { return subtract(weights(x, {6}), dense(x)); }).size() ==
        2);
  CHECK(kernels_of({2, 5}, [](Value x) {
          return add(reshape(dense(x), {6, 2}), weights(x, {6, 1}));
        }).size() == 2);
  CHECK(kernels_of({4, 5}, [](Value x) { return add(relu(dense(x)), weights(x, {6})); }).size() ==
        2);
}

TEST_CASE("fold_scale_and_bias leaves a scale that would overflow the weights") {
  CHECK(kernels_of({4, 5}, [](Value x) {
          return divide(dense(multiply(x, scalar(x, 1e-30))), scalar(x, 1e-40));
        }).size() == 3);
}

TEST_CASE("fuse_activations fuses clamps, unless something else reads the product") {
  CHECK(kernels_of({4, 5}, [](Value x) {
          return elementwise(fn::kMin, {relu(dense(x)), scalar(x, 0.5)});
        }) == Names{"matmul_f32"});
  CHECK(kernels_of({4, 5}, [](Value x) {
          const Value y = dense(x);
          return add(relu(y), y);
        }).size() == 3);
}

TEST_CASE("nodes that no output needs leave no step") {
  CHECK(kernels_of({4}, [](Value x) {
          negate(x);
          return relu(x);
        }) == Names{"elementwise_clamp_f32"});
}

TEST_CASE("the product of a one-hot is a gather, also for an index that has no place") {
  const Tensor ids = Tensor::of({2, 3}, Integers{0, 4, -1, 5, 2, -70});
  const auto embed = [](double off) {
    return [off](const Values& x) {
      const Value weights = constant(x[0], random_floats({5, 7}));
      return matmul(one_hot(x[0], 5, -1, scalar(weights, off), scalar(weights, 1)), weights,
                    constant(x[0], random_floats({7}, 2)));
    };
  };
  CHECK(check_against_folding({ids}, embed(0)) == Names{"elementwise_clamp_i64", "gather_i64"});
  CHECK(check_against_folding({ids}, embed(0.1)).back() == "matmul_f32");
}

TEST_CASE("a table that was float16 stays half size, and no other is rounded") {
  const Tensor ids = Tensor::of({3}, Integers{0, 99, 7});
  const auto embed = [](Type stored) {
    return [stored](const Values& x) {
      const Value table = cast(constant(x[0], random_floats({100, 64})), stored);
      const Value wide = cast(table, Type::kFloat32);
      const Value rows = gather(wide, x[0], 0);
      return add(rows, gather(wide, negate(x[0]), 0));
    };
  };
  const auto casts = [&](Type stored) {
    return std::ranges::count(check_against_folding({ids}, embed(stored)),
                              "elementwise_cast_f16_f32");
  };
  CHECK(casts(Type::kFloat16) == 2);
  CHECK(compile_body({ids}, embed(Type::kFloat16), {.self_test = false}).plan.size() <
        100 * 64 * 2 + 2000);
  CHECK(casts(Type::kFloat32) == 0);
}

}  // namespace
}  // namespace ingot::testing
