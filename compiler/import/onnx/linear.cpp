// Imports the linear models and support vector machines of ai.onnx.ml as matrix products.
#include <algorithm>
#include <numeric>

#include "compiler/import/onnx/scores.h"

namespace ingot::onnx {
namespace {

// Returns the attribute `name` as a constant matrix with one column for each feature of `x`.
Value matrix_of(Call& call, const std::string& name, Value x) {
  const std::vector<double> values = reals_of(call, name);
  require(!values.empty() && std::ssize(values) % x->shape()[1] == 0,
          "its {} {} do not fit {} features", values.size(), name, x->shape()[1]);
  return constant_of(call, {-1, x->shape()[1]}, values);
}

// Returns `x` times the transpose of `weights`, plus the bias in the attribute named by `offsets`.
Value affine(Call& call, Value x, Value weights, const std::string& offsets) {
  const std::vector<double> values = reals_of(call, offsets);
  const Value bias = values.empty() ? nullptr : constant_of(call, {-1}, values);
  const Value spread = values.size() == 1 ? broadcast_to(bias, {weights->shape()[0]}) : bias;
  return matmul(x, weights, spread, {.b_is_transposed = true});
}

Value linear_scores(Call& call, const std::string& offsets) {
  const Value x = features_of(call);
  return affine(call, x, matrix_of(call, "coefficients", x), offsets);
}

Value transformed(Call& call, Value scores) {
  return post_transform(scores, call.text("post_transform", "NONE"));
}

Outputs classify(Call& call, const Classes& classes, Value scores) {
  if (classes.count() == 2 && scores->shape()[1] == 1) scores = both_classes(scores);
  return classes.outputs(scores, transformed(call, scores));
}

Outputs linear_classifier(Call& call) {
  call.ignore("multi_class");  // This attribute only records how the model was trained.
  const Classes classes(call, "classlabels_ints");
  return classify(call, classes, linear_scores(call, "intercepts"));
}

Outputs linear_regressor(Call& call) {
  const Value scores = linear_scores(call, "intercepts");
  require(call.integer("targets", 1) == scores->shape()[1],
          "its coefficients do not fit its targets");
  return transformed(call, scores);
}

Value squared_lengths(Value x) { return reduce(fn::kSum, multiply(x, x), {-1}, false); }

// Returns the squared distance from each row of `x` to each of the support `vectors`. The expansion
// |x - v|^2 = |x|^2 - 2 x.v + |v|^2 needs only one matmul, but loses precision to cancellation.
// Centring on the vectors' mean makes that loss harmless unless `gamma` is large. In that case the
// differences x - v are computed explicitly, which takes more RAM.
Value squared_distances(Value x, Value vectors, double gamma) {
  const Value centre = reduce(fn::kMean, vectors, {0}, false);
  const Value centred = subtract(vectors, centre);
  const Value lengths = squared_lengths(centred);
  if (gamma * std::ranges::max(lengths->tensor().numbers()) > 16)
    return squared_lengths(subtract(unsqueeze(x, {1}), vectors));
  const Value moved = subtract(x, centre);
  const Value rest =
      matmul(moved, multiply(centred, scalar(x, -2)), lengths, {.b_is_transposed = true});
  return add(rest, unsqueeze(squared_lengths(moved), {1}));
}

// Returns the decision values of a support vector machine. Each row of `weights` gives one
// decision, as a weighted sum of the kernel function over the support vectors.
Value decide(Call& call, Value weights) {
  const Value x = features_of(call);
  const Value vectors = matrix_of(call, "support_vectors", x);
  require(vectors->shape()[0] == weights->shape()[1], "it has {} support vectors, not {}",
          vectors->shape()[0], weights->shape()[1]);
  std::vector<double> parameters = reals_of(call, "kernel_params");
  parameters.resize(3);
  const auto [gamma, offset, degree] = std::array{parameters[0], parameters[1], parameters[2]};
  const std::string kernel = call.text("kernel_type", "LINEAR");
  if (kernel == "LINEAR") return affine(call, x, matmul(weights, vectors), "rho");
  if (kernel == "RBF") {
    const Value distances = squared_distances(x, vectors, gamma);
    return affine(call, elementwise(fn::kExp, {multiply(distances, scalar(x, -gamma))}), weights,
                  "rho");
  }
  require(kernel == "POLY" || kernel == "SIGMOID", "the kernel '{}' is not supported", kernel);
  const Value products = matmul(x, vectors, nullptr, {.b_is_transposed = true});
  const Value scaled = multiply(products, scalar(x, gamma));
  const Value inner = add(scaled, scalar(x, offset));
  return affine(call,
                kernel == "POLY" ? elementwise(fn::kPow, {inner, scalar(x, degree)})
                                 : elementwise(fn::kTanh, {inner}),
                weights, "rho");
}

// Returns the decision values of an SVM that has no support vectors. Such an SVM is a linear model,
// whatever its kernel attributes say.
Value decide_directly(Call& call) {
  for (const char* name : {"kernel_type", "kernel_params", "support_vectors", "prob_a", "prob_b"})
    call.ignore(name);
  return linear_scores(call, "rho");
}

Value is_positive(Value x) { return elementwise(fn::kLess, {scalar(x, 0), x}); }

Outputs svm_regressor(Call& call) {
  Value score = call.integer("n_supports", 0) == 0
                    ? decide_directly(call)
                    : decide(call, constant_of(call, {1, -1}, reals_of(call, "coefficients")));
  if (call.flag("one_class")) {
    const Value is_inside = is_positive(score);
    const Value one = scalar(score, 1);
    score = select(is_inside, one, negate(one));
  }
  return transformed(call, score);
}

// The tables for a one-versus-one SVM classifier. There is one decision for each pair of classes i
// < j. A positive decision is a vote for class i, and any other is a vote for class j.
struct Pairs {
  Pairs(const Shape& sizes, const std::vector<double>& coefficients) : lost_votes(sizes.size()) {
    require(
        sizes.size() >= 2 && std::ranges::min(sizes) >= 0 && std::ranges::max(sizes) <= INT32_MAX,
        "its vectors_per_class are out of range");
    std::vector<std::size_t> starts{0};
    for (const std::int64_t size : sizes)
      starts.push_back(starts.back() + static_cast<std::size_t>(size));
    const std::size_t vectors = starts.back();
    require(coefficients.size() == (sizes.size() - 1) * vectors,
            "its {} coefficients do not fit {} vectors of {} classes", coefficients.size(), vectors,
            sizes.size());
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      for (std::size_t j = i + 1; j < sizes.size(); ++j, ++count) {
        const std::size_t row = weights.size();
        weights.resize(row + vectors);
        for (std::size_t v = starts[i]; v < starts[i + 1]; ++v)
          weights[row + v] = coefficients[(j - 1) * vectors + v];
        for (std::size_t v = starts[j]; v < starts[j + 1]; ++v)
          weights[row + v] = coefficients[i * vectors + v];
        for (std::size_t c = 0; c < sizes.size(); ++c)
          won_votes.push_back(c == i ? 1 : c == j ? -1 : 0);
        ++lost_votes[j];
      }
    }
  }

  std::int64_t count = 0;
  std::vector<double> weights;     // [pairs][vectors]: each decision's coefficients.
  std::vector<double> lost_votes;  // [classes]: the votes if no decision is positive.
  std::vector<double> won_votes;   // [pairs][classes]: the change in votes if one is positive.
};

Value calibrated(Call& call, Value decisions, std::int64_t classes) {
  const Shape pairs{decisions->shape()[1]};
  const Value scaled =
      multiply(decisions, negate(constant_of(call, pairs, reals_of(call, "prob_a"))));
  const Value chances = elementwise(
      fn::kSigmoid, {subtract(scaled, constant_of(call, pairs, reals_of(call, "prob_b")))});
  return call.graph().add(op::Couple{}, {clamp(chances, {1e-7F, 1 - 1e-7F})},
                          {Type::kFloat32, {decisions->shape()[0], classes}});
}

Outputs svm_classifier(Call& call) {
  const Classes classes(call, "classlabels_ints");
  const Shape sizes = call.find<Shape>("vectors_per_class").value_or(Shape());
  if (std::ranges::count(sizes, 0) == std::ssize(sizes))
    return classify(call, classes, decide_directly(call));
  const Pairs pairs(sizes, reals_of(call, "coefficients"));
  const Value decisions = decide(call, constant_of(call, {pairs.count, -1}, pairs.weights));
  const Value wins = cast(is_positive(decisions), Type::kFloat32);
  const Value changes = constant_of(call, {pairs.count, -1}, pairs.won_votes);
  const Value votes = matmul(wins, changes, constant_of(call, {-1}, pairs.lost_votes));
  call.ignore("prob_b");
  const Value scores = !reals_of(call, "prob_a").empty()
                           ? calibrated(call, decisions, std::ssize(sizes))
                       : pairs.count == 1 ? both_classes(decisions)
                                          : decisions;
  return classes.outputs(votes, transformed(call, scores));
}

constexpr Operator kLinearOperators[] = {
    {"ai.onnx.ml.LinearClassifier", linear_classifier},
    {"ai.onnx.ml.LinearRegressor", linear_regressor},
    {"ai.onnx.ml.SVMClassifier", svm_classifier},
    {"ai.onnx.ml.SVMRegressor", svm_regressor},
};

}  // namespace

std::span<const Operator> linear_operators() { return kLinearOperators; }

}  // namespace ingot::onnx
