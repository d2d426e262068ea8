// What the models of ai.onnx.ml share: features in, and scores and labels out.
#pragma once

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {

// The call's input as float32 [rows, features].
Value features_of(const Call& call);

// A list of floats, or the tensor NAME_as_tensor that replaces it for float64. Empty if it has
// neither.
std::vector<double> reals_of(Call& call, const std::string& name);
Value constant_of(const Call& call, Shape shape, const std::vector<double>& values);

// NONE, SOFTMAX, LOGISTIC, SOFTMAX_ZERO or PROBIT, along each row.
Value post_transform(Value scores, const std::string& name);

// The two columns of a binary classifier that has one score: `whole` - score, and the score.
Value both_classes(Value score, double whole = 0);

class Classes {
 public:
  // From the attribute of this name, or from classlabels_strings.
  Classes(Call& call, std::string_view numbers);

  std::int64_t count() const { return std::ssize(labels_); }
  // The label of each row's highest rating, and then the scores. A string's label is its position.
  Outputs outputs(Value ratings, Value scores) const;

 private:
  Shape labels_;
  std::vector<std::string> names_;
};

}  // namespace ingot::onnx
