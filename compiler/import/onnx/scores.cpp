// Implements the feature reading, score transforms and label selection that ai.onnx.ml's models
// share.
#include "compiler/import/onnx/scores.h"

#include <numbers>
#include <numeric>
#include <ranges>

namespace ingot::onnx {
namespace {

// Implements SOFTMAX_ZERO, a softmax that excludes scores of zero and leaves them at zero.
Value softmax_of_nonzero(Value x) {
  const Value power = elementwise(fn::kExp, {subtract(x, reduce(fn::kMax, x, {-1}, true))});
  const Value counts = elementwise(fn::kLess, {scalar(x, 1e-7), elementwise(fn::kAbs, {x})});
  const Value kept = select(counts, power, scalar(x, 0));
  return divide(kept, reduce(fn::kSum, kept, {-1}, true));
}

// Computes the probit of `p` with Winitzki's approximation of the inverse error function, which is
// how ONNX defines it.
Value probit(Value p) {
  constexpr double kA = 0.147;
  const Value doubled = add(p, p);
  const Value x = subtract(doubled, scalar(p, 1));
  const Value log = elementwise(fn::kLog, {multiply(doubled, subtract(scalar(p, 1), x))});
  const Value half = multiply(log, scalar(p, 0.5));
  const Value v = add(half, scalar(p, 2 / (std::numbers::pi * kA)));
  const Value square = multiply(v, v);
  const Value root = elementwise(fn::kSqrt, {subtract(square, divide(log, scalar(p, kA)))});
  const Value size = elementwise(fn::kSqrt, {clamp(subtract(root, v), {.min = 0})});
  return multiply(size, multiply(elementwise(fn::kSign, {x}), scalar(p, std::numbers::sqrt2)));
}

}  // namespace

Value features_of(const Call& call) {
  const Value x = call[0];
  require((x->rank() == 1 || x->rank() == 2) && x->count() != 0,
          "its input {} is not rows of features", to_string(x->shape()));
  return reshape(cast(x, Type::kFloat32), with_rank(x->shape(), 2));
}

std::vector<double> reals_of(Call& call, const std::string& name) {
  if (const auto tensor = call.find<Tensor>(name + "_as_tensor")) return tensor->numbers();
  const auto floats = call.find<std::vector<float>>(name).value_or(std::vector<float>());
  return {floats.begin(), floats.end()};
}

Value constant_of(const Call& call, Shape shape, const std::vector<double>& values) {
  return reshape(
      call.graph().add_constant(Tensor::from_numbers(Type::kFloat32, {std::ssize(values)}, values)),
      std::move(shape));
}

Value post_transform(Value scores, const std::string& name) {
  if (name == "NONE") return scores;
  if (name == "SOFTMAX") return softmax(scores, -1);
  if (name == "LOGISTIC") return elementwise(fn::kSigmoid, {scores});
  if (name == "SOFTMAX_ZERO") return softmax_of_nonzero(scores);
  require(name == "PROBIT", "the post_transform '{}' is not supported", name);
  return probit(scores);
}

Value both_classes(Value score, double whole) {
  return concat({subtract(scalar(score, whole), score), score}, 1);
}

Classes::Classes(Call& call, std::string_view numbers)
    : labels_(call.find<Shape>(numbers).value_or(Shape())),
      names_(call.find<std::vector<std::string>>("classlabels_strings")
                 .value_or(std::vector<std::string>())) {
  require(labels_.empty() != names_.empty(), "it needs its classes as either numbers or strings");
  if (names_.empty()) return;
  labels_.resize(names_.size());
  std::iota(labels_.begin(), labels_.end(), 0);
}

Outputs Classes::outputs(Value ratings, Value scores) const {
  require(ratings->shape()[1] == count(), "it has {} scores for {} classes", ratings->shape()[1],
          count());
  Value label = find_extreme(fn::kArgMax, ratings, 1, false);
  if (!std::ranges::equal(labels_, std::views::iota(std::int64_t{0}, count())))
    label = gather(label->graph->add_constant(Tensor::of({count()}, labels_)), label, 0);
  Outputs result(Values{label, scores});
  result.labels = names_;
  return result;
}

}  // namespace ingot::onnx
