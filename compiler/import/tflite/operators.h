// The interface for importing TFLite operators. Each family of operators has a source file with a
// table that maps operator names to short import functions.
#pragma once

#include <map>
#include <span>

#include "compiler/import/tflite/file.h"
#include "compiler/ops/ops.h"
#include "compiler/ops/size.h"

namespace ingot::tflite {

class Interpreter;

// Gives an operator's import function access to the operator's inputs, outputs and options. The
// inputs carry their quantisation. After the function returns, the interpreter gives its results
// the quantisation that the file declares for them.
//
// A quantised uint8 tensor is presented as int8, with 128 subtracted from each element, so that one
// set of kernels serves both types. The conversions between neighbouring operators cancel out.
class Call {
 public:
  Call(Interpreter& interpreter, const File& file, const OperatorDefinition& definition,
       Values inputs);

  Value operator[](std::size_t index) const {
    const Value input = declared(index);
    return input->type.quantization ? as_signed(input) : input;
  }
  // Returns input `index`, or null if the operator omits it.
  Value optional(std::size_t index) const { return has(index) ? (*this)[index] : nullptr; }
  // Returns all the inputs. Throws if there are none, or if any is omitted.
  Values inputs() const;
  // Returns the integers in input `index`. Throws unless that input is a compile-time constant.
  Shape integers(std::size_t index) const;
  std::int64_t integer(std::size_t index) const {
    require((*this)[index]->count() == 1, "its input {} must be one number", index);
    return integers(index)[0];
  }

  // Returns the integers of input `index`, which may be computed from lengths. They may depend on
  // other data only if `may_be_data` is set.
  Sizes sizes(std::size_t index, bool may_be_data = false) const;
  bool is_complex(std::size_t index) const { return has(index) && file_.is_complex(tensor(index)); }
  // Returns this call with `change(value)` in place of each complex input, and with real outputs.
  Call with_complex_inputs(const std::function<Value(Value)>& change) const;
  std::size_t input_count() const { return inputs_.size(); }
  // Returns whether input `index` is a variable tensor. If so, `update` can give it a new value
  // with the same number of elements.
  bool is_variable(std::size_t index) const;
  void update(std::size_t index, Value next) const;

  Interpreter& interpreter() const { return interpreter_; }
  const File& file() const { return file_; }
  const OperatorDefinition& definition() const { return definition_; }
  Graph& graph() const;
  // Returns the declared type of the first output, with quantised uint8 presented as int8. Its
  // shape may be for a different batch size from the one being compiled.
  const TensorType& output() const { return output_; }
  const std::vector<TensorType>& declared_outputs() const { return declared_outputs_; }
  std::size_t output_count() const { return declared_outputs_.size(); }
  // Returns the scale and zero point of intermediate tensor `index` of an integer LSTM.
  Scale intermediate(std::size_t index) const;

  // Returns input `index` with its declared type, without converting quantised uint8 to int8.
  Value declared(std::size_t index) const {
    require(has(index), "it lacks input {}", index);
    return inputs_[index];
  }
  // Returns the inputs from index `first` onwards, with their declared types. Throws if any is
  // omitted.
  Values declared_inputs(std::size_t first) const;
  // Returns whether the first output is quantised uint8. This matters because some of TFLite's
  // older uint8 kernels round differently from its int8 kernels.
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

// The result of an operator's import function, with a value for each of the operator's outputs. The
// values are null if the operator calls a subgraph in which an operator was refused.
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
std::span<const Operator> volume_operators();
std::span<const Operator> segment_operators();
std::span<const Operator> stablehlo_operators();
std::span<const Operator> mediapipe_operators();
std::span<const Operator> detection_operators();
std::span<const Operator> fourier_operators();
std::span<const Operator> signal_operators();

// Returns the operators of all the tables above, keyed by name.
const std::map<std::string_view, Operator>& all_operators();

}  // namespace ingot::tflite
