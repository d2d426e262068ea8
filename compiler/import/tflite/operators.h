// The TFLite operators: tables from a name to a short function, in a file for each subject.
#pragma once

#include <map>
#include <span>

#include "compiler/import/tflite/file.h"
#include "compiler/ops/ops.h"

namespace ingot::tflite {

class Interpreter;

// One operator, as its function sees it. Its inputs carry their quantisation. The function's
// results are given the one that the file declares for them.
//
// Quantised uint8 appears as the int8 that is 128 less, so that one set of kernels serves both. The
// shifts between neighbouring operators cancel.
class Call {
 public:
  Call(Interpreter& interpreter, const File& file, const OperatorDefinition& definition,
       Values inputs);

  Value operator[](std::size_t index) const {
    const Value input = declared(index);
    return input->type.quantization ? as_signed(input) : input;
  }
  // Null if it is left out.
  Value optional(std::size_t index) const { return has(index) ? (*this)[index] : nullptr; }
  // At least one, and none left out.
  Values inputs() const;
  // An input that must be known at compile time.
  Shape integers(std::size_t index) const { return (*this)[index]->tensor().integers(); }
  std::int64_t integer(std::size_t index) const {
    require((*this)[index]->count() == 1, "its input {} must be one number", index);
    return integers(index)[0];
  }

  // Whether an input is a variable tensor, which the operator may give a new value of its size.
  bool is_variable(std::size_t index) const;
  void update(std::size_t index, Value next) const;

  Interpreter& interpreter() const { return interpreter_; }
  Graph& graph() const;
  // The first. The shape may be for another batch size.
  const TensorType& output() const { return output_; }
  const std::vector<TensorType>& declared_outputs() const { return declared_outputs_; }
  std::size_t output_count() const { return declared_outputs_.size(); }
  // The scale of one of an integer LSTM's inner results.
  Scale intermediate(std::size_t index) const;

  // With uint8 as it is.
  Value declared(std::size_t index) const {
    require(has(index), "it lacks input {}", index);
    return inputs_[index];
  }
  // Those from `first` on, of which none may be left out.
  Values declared_inputs(std::size_t first) const;
  // Some of the older uint8 kernels round differently.
  bool is_unsigned() const { return declared_outputs_[0].element != output_.element; }

  template <typename Table>
  typename Table::NativeTableType options() const {
    return options_of<Table>(definition_);
  }

 private:
  bool has(std::size_t index) const { return index < inputs_.size() && inputs_[index] != nullptr; }
  std::int32_t tensor(std::size_t index) const;

  Interpreter& interpreter_;
  const File& file_;
  const OperatorDefinition& definition_;
  Values inputs_;
  std::vector<TensorType> declared_outputs_;
  TensorType output_;
};

// What an operator's function returns: its one output, or all of them. They are null if an operator
// in its subgraph was refused.
struct Outputs {
  Outputs(Value only) : values{only} {}            // NOLINT(google-explicit-constructor)
  Outputs(Values all) : values(std::move(all)) {}  // NOLINT(google-explicit-constructor)
  Values values;
};

struct Operator {
  std::string_view name;
  Outputs (*import)(const Call& call);
  std::string_view limits = {};
  bool may_lack_outputs = false;
};

std::span<const Operator> elementwise_operators();
std::span<const Operator> shape_operators();
std::span<const Operator> algebra_operators();
std::span<const Operator> activation_operators();
std::span<const Operator> image_operators();
std::span<const Operator> index_operators();
std::span<const Operator> recurrent_operators();
std::span<const Operator> lstm_operators();
std::span<const Operator> control_operators();

// Those of all the tables, by name.
const std::map<std::string_view, Operator>& all_operators();

}  // namespace ingot::tflite
