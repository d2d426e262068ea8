// Imports the ai.onnx.ml operators that preprocess features or repackage results.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/import/onnx/scores.h"
#include "compiler/ops/ops.h"

namespace ingot::onnx {
namespace {

Outputs scaler(Call& call) {
  Value x = cast(call[0], Type::kFloat32);
  const Shape shape = x->shape();
  for (const auto& [name, function] :
       {std::pair("offset", fn::kSub), std::pair("scale", fn::kMul)}) {
    if (const auto values = call.find<std::vector<float>>(name)) {
      x = elementwise(function,
                      {x, call.graph().add_constant(Tensor::of({std::ssize(*values)}, *values))});
    }
  }
  require(x->shape() == shape, "its offsets or scales do not fit the features {}",
          to_string(shape));
  return x;
}

Value is_nan(Value x) { return elementwise(fn::kNot, {elementwise(fn::kEqual, {x, x})}); }

Outputs normalizer(Call& call) {
  const Value x = features_of(call);
  const std::string norm = call.text("norm", "MAX");
  require(norm == "MAX" || norm == "L1" || norm == "L2", "the norm '{}' is not supported", norm);
  const Value size =
      norm == "L2"
          ? elementwise(fn::kSqrt, {reduce(fn::kSum, multiply(x, x), {1}, true)})
          : reduce(norm == "L1" ? fn::kSum : fn::kMax, elementwise(fn::kAbs, {x}), {1}, true);
  const Value is_zero = elementwise(fn::kEqual, {size, scalar(x, 0)});
  return reshape(divide(x, select(is_zero, scalar(x, 1), size)), call[0]->shape());
}

Outputs imputer(Call& call) {
  const Value x = call[0];
  const std::vector<double> floats = reals_of(call, "imputed_value_floats");
  const Shape integers = call.find<Shape>("imputed_value_int64s").value_or(Shape());
  const float missing_float = call.real("replaced_value_float", 0);
  const std::int64_t missing_integer = call.integer("replaced_value_int64", 0);
  const Value values =
      is_float(x->element())
          ? constant_of(call, {-1}, floats)
          : cast(call.graph().add_constant(Tensor::of({std::ssize(integers)}, integers)),
                 x->element());
  require(x->rank() >= 1 && (values->count() == 1 || values->count() == x->shape().back()),
          "its {} values do not fit the features {}", values->count(), to_string(x->shape()));
  const double missing =
      is_float(x->element()) ? missing_float : static_cast<double>(missing_integer);
  return select(std::isnan(missing) ? is_nan(x) : elementwise(fn::kEqual, {x, scalar(x, missing)}),
                values, x);
}

Outputs binarizer(Call& call) {
  const Value x = cast(call[0], Type::kFloat32);
  return cast(elementwise(fn::kLess, {scalar(x, call.real("threshold", 0)), x}),
              call[0]->element());
}

Outputs one_hot_encoder(Call& call) {
  const auto categories = call.find<Shape>("cats_int64s");
  if (!categories) fail("its categories are not numbers");
  const Value x = unsqueeze(cast(call[0], Type::kInt64), {-1});
  const Value list = call.graph().add_constant(Tensor::of({std::ssize(*categories)}, *categories));
  const Value result = cast(elementwise(fn::kEqual, {x, list}), Type::kFloat32);
  if (call.flag("zeros", true)) return result;
  // An unknown category must make the run fail. It does so by gathering index 1, which is out of
  // range, from a one-element table.
  const Value is_known = reduce(fn::kMax, result, {-1}, true);
  const Value index = cast(subtract(scalar(result, 1), is_known), Type::kInt32);
  return multiply(result, gather(constant_of(call, {1}, {1}), index, 0));
}

// Returns a LabelEncoder's keys or values, according to `name`, from whichever of the attributes
// NAME_tensor, NAME_int64s and NAME_floats is present.
Value encoder_list(Call& call, const std::string& name) {
  if (auto tensor = call.find<Tensor>(name + "_tensor"))
    return reshape(call.graph().add_constant(*std::move(tensor)), {-1});
  if (const auto integers = call.find<Shape>(name + "_int64s"))
    return call.graph().add_constant(Tensor::of({std::ssize(*integers)}, *integers));
  const std::vector<double> floats = reals_of(call, name + "_floats");
  require(!floats.empty(), "its {} are not numbers", name);
  return constant_of(call, {-1}, floats);
}

Value encoder_default(Call& call, Value values) {
  call.ignore("default_string");
  const float real = call.real("default_float", -0.0F);
  const std::int64_t integer = call.integer("default_int64", -1);
  if (auto tensor = call.find<Tensor>("default_tensor"))
    return reshape(call.graph().add_constant(*std::move(tensor)), {});
  return is_float(values->element())
             ? scalar(values, real)
             : cast(call.graph().add_constant(Tensor::of<std::int64_t>({}, {integer})),
                    values->element());
}

// Imports LabelEncoder as a search in the sorted keys. If a key occurs more than once, its last
// value is used.
Outputs label_encoder(Call& call) {
  const Value keys = encoder_list(call, "keys");
  const Value values = encoder_list(call, "values");
  require(keys->count() == values->count() && keys->count() != 0, "it has {} keys and {} values",
          keys->count(), values->count());
  const Value x = call[0];
  Value otherwise = encoder_default(call, values);
  const std::vector<double> numbers = keys->tensor().numbers();
  const Shape exact = is_float(keys->element()) ? Shape(numbers.size()) : keys->tensor().integers();
  std::map<std::pair<double, std::int64_t>, std::int64_t> positions;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto at = static_cast<std::int64_t>(i);
    if (!std::isnan(numbers[i])) {
      positions[{numbers[i], exact[i]}] = at;
    } else {
      const Value is_missing = is_nan(x);
      otherwise = select(is_missing, reshape(slice(values, 0, at, 1), {}), otherwise);
    }
  }
  if (positions.empty()) return otherwise;
  Shape order;
  for (const auto& entry : positions) order.push_back(entry.second);
  const Value sorted = pick(keys, 0, order);
  const Value nearest = bucketize(x, slice(sorted, 0, 0, sorted->count() - 1), {}, Type::kInt32);
  const Value is_key = elementwise(fn::kEqual, {gather(sorted, nearest, 0), x});
  return select(is_key, gather(pick(values, 0, order), nearest, 0), otherwise);
}

Outputs feature_vectorizer(Call& call) {
  const auto widths = call.get<Shape>("inputdimensions");
  Values parts = call.inputs();
  require(parts.size() == widths.size(), "it has {} inputs and {} inputdimensions", parts.size(),
          widths.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Value x = reshape(cast(parts[i], Type::kFloat32),
                            {parts[i]->rank() > 1 ? parts[i]->shape()[0] : 1, -1});
    parts[i] =
        pad(x, {0, 0}, {0, std::max<std::int64_t>(widths[i], 0) - x->shape()[1]}, scalar(x, 0));
  }
  return concat(parts, 1);
}

Outputs array_feature_extractor(Call& call) {
  const Value table = call[0]->rank() == 1 ? unsqueeze(call[0], {0}) : call[0];
  return gather(table, reshape(call[1], {-1}), -1, 0, false);
}

// Imports ZipMap. Instead of producing a list of maps from class to score, it passes on its
// [rows, classes] array of scores.
Outputs zip_map(Call& call) {
  const std::int64_t classes = Classes(call, "classlabels_int64s").count();
  require(call[0]->rank() >= 1 && call[0]->shape().back() == classes,
          "its scores {} do not fit {} classes", to_string(call[0]->shape()), classes);
  return call[0]->rank() == 1 ? unsqueeze(call[0], {0}) : call[0];
}

constexpr Operator kMlOperators[] = {
    {"ai.onnx.ml.ArrayFeatureExtractor", array_feature_extractor},
    {"ai.onnx.ml.Binarizer", binarizer},
    {"ai.onnx.ml.FeatureVectorizer", feature_vectorizer},
    {"ai.onnx.ml.Imputer", imputer},
    {"ai.onnx.ml.LabelEncoder", label_encoder, "numbers"},
    {"ai.onnx.ml.Normalizer", normalizer},
    {"ai.onnx.ml.OneHotEncoder", one_hot_encoder,
     "numbers; without `zeros`, an unknown one ends the run with an error"},
    {"ai.onnx.ml.Scaler", scaler},
    {"ai.onnx.ml.ZipMap", zip_map, "gives a [rows, classes] array"},
};

}  // namespace

std::span<const Operator> ml_operators() { return kMlOperators; }

}  // namespace ingot::onnx
