// Code that the classifiers and regressors of ai.onnx.ml share for reading features and for
// producing scores and labels.
#pragma once

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {

// Returns the call's first input as a float32 matrix of shape [rows, features].
Value features_of(const Call& call);

// Returns the numbers in the float list attribute `name`, or in the attribute NAME_as_tensor that
// replaces it for float64 values. Returns an empty list if the node has neither.
std::vector<double> reals_of(Call& call, const std::string& name);
Value constant_of(const Call& call, Shape shape, const std::vector<double>& values);

// Applies the transform `name` to each row of `scores`. The name is NONE, SOFTMAX, LOGISTIC,
// SOFTMAX_ZERO or PROBIT.
Value post_transform(Value scores, const std::string& name);

// Expands a binary classifier's single `score` into two columns, `whole` - `score` and `score`.
Value both_classes(Value score, double whole = 0);

class Classes {
 public:
  // Reads the class labels from the integer attribute named by `numbers`, or from the attribute
  // `classlabels_strings`.
  Classes(Call& call, std::string_view numbers);

  std::int64_t count() const { return std::ssize(labels_); }
  // Returns a classifier's two outputs: the label of the highest of each row's `ratings`, and
  // `scores`. A string label is represented by its index in the list of classes.
  Outputs outputs(Value ratings, Value scores) const;

 private:
  Shape labels_;
  std::vector<std::string> names_;
};

}  // namespace ingot::onnx
