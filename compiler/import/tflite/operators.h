// The TFLite operators: tables from a name to a short function, in a file for each subject.
#pragma once

#include <span>

#include "compiler/graph/build_integer.h"
#include "compiler/import/tflite/file.h"

namespace ingot::tflite {

// One operator, as its function sees it. Its inputs carry their quantisation. The function's
// results are given the one that the file declares for them.
//
// Quantised uint8 appears as the int8 that is 128 less, so that one set of kernels serves both. The
// shifts between neighbouring operators cancel.
class Call {
 public:
  Call(const OperatorDefinition& definition, Values inputs, const std::vector<TensorType>& outputs)
      : definition_(definition),
        inputs_(std::move(inputs)),
        declared_output_(outputs[0]),
        output_(outputs[0].quantization ? as_signed(outputs[0]) : outputs[0]),
        output_count_(outputs.size()) {}

  Value operator[](std::size_t index) const {
    const Value input = declared(index);
    return input->type.quantization ? as_signed(input) : input;
  }
  // Null if it is left out.
  Value optional(std::size_t index) const { return has(index) ? (*this)[index] : nullptr; }
  // At least one, and none left out.
  Values inputs() const {
    Values all{(*this)[0]};
    for (std::size_t i = 1; i < inputs_.size(); ++i) all.push_back((*this)[i]);
    return all;
  }
  // An input that must be known at compile time.
  Shape integers(std::size_t index) const { return (*this)[index]->tensor().integers(); }
  std::int64_t integer(std::size_t index) const {
    require((*this)[index]->count() == 1, "its input {} must be one number", index);
    return integers(index)[0];
  }

  Graph& graph() const { return *(*this)[0]->graph; }
  // The shape may be for another batch size.
  const TensorType& output() const { return output_; }
  std::size_t output_count() const { return output_count_; }

  // With uint8 as it is.
  Value declared(std::size_t index) const {
    require(has(index), "it lacks input {}", index);
    return inputs_[index];
  }
  const TensorType& declared_output() const { return declared_output_; }
  // Some of the older uint8 kernels round differently.
  bool is_unsigned() const { return declared_output_.element != output_.element; }

  // The operator's table of options as a plain object, with the defaults if it has none.
  template <typename Table>
  typename Table::NativeTableType options() const {
    typename Table::NativeTableType unpacked;
    if (definition_.options_type() == OptionsTraits<Table>::enum_value &&
        definition_.options() != nullptr) {
      static_cast<const Table*>(definition_.options())->UnPackTo(&unpacked);
    }
    return unpacked;
  }

 private:
  bool has(std::size_t index) const { return index < inputs_.size() && inputs_[index] != nullptr; }

  const OperatorDefinition& definition_;
  Values inputs_;
  TensorType declared_output_;
  TensorType output_;
  std::size_t output_count_;
};

// What an operator's function returns: its one output, or all of them.
struct Outputs {
  Outputs(Value only) : values{only} {}            // NOLINT(google-explicit-constructor)
  Outputs(Values all) : values(std::move(all)) {}  // NOLINT(google-explicit-constructor)
  Values values;
};

struct Operator {
  std::string_view name;
  Outputs (*import)(const Call& call);
  std::string_view limits = {};
};

std::span<const Operator> elementwise_operators();
std::span<const Operator> shape_operators();
std::span<const Operator> algebra_operators();
std::span<const Operator> activation_operators();
std::span<const Operator> image_operators();

}  // namespace ingot::tflite
