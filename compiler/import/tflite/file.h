// Read access to a verified TFLite file, with its tensors described in Ingot's types.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <filesystem>
#include <map>
#include "compiler/import/inputs.h"
// On macOS this name of an operator is also a macro.
#include <climits>
#undef ARG_MAX

#include "compiler/import/tflite/tflite_generated.h"

namespace ingot::tflite {

// How `File::operator_name` starts the name of an operator that is no builtin.
inline constexpr std::string_view kCustomPrefix = "custom operator ";

// Copies a FlatBuffers `vector` into a `std::vector<To>`. A null `vector` gives an empty result.
template <typename To, typename From>
std::vector<To> list_of(const flatbuffers::Vector<From>* vector) {
  std::vector<To> list(flatbuffers::VectorLength(vector));
  for (flatbuffers::uoffset_t i = 0; i < list.size(); ++i) {
    From element;  // Copied bytewise, because files align even 8-byte elements to only 4 bytes.
    std::memcpy(&element, vector->Data() + i * sizeof element, sizeof element);
    list[i] = element;
  }
  return list;
}

using Indices = std::vector<std::int32_t>;
using Definitions = std::vector<const OperatorDefinition*>;

// Unpacks the operator's options table into a plain object. Returns the default options if the
// operator has no table of type `Table`.
template <typename Table>
typename Table::NativeTableType options_of(const OperatorDefinition& definition) {
  typename Table::NativeTableType unpacked;
  constexpr bool kIsLater = OptionsTraits<Table>::enum_value == Options::NONE;
  const void* table = kIsLater ? definition.later_options() : definition.options();
  const bool is_wanted =
      kIsLater ? definition.later_options_type() == LaterOptionsTraits<Table>::enum_value
               : definition.options_type() == OptionsTraits<Table>::enum_value;
  if (is_wanted && table != nullptr) static_cast<const Table*>(table)->UnPackTo(&unpacked);
  return unpacked;
}

// A view of one subgraph of a TFLite file. Tensor indices are local to that subgraph. Every
// accessor throws if an index is out of range.
class File {
 public:
  // Verifies `bytes` and selects the subgraph of `signature`. An empty name selects
  // `serving_default` or the only signature, or the first subgraph if the file has no signatures.
  // External weights are looked for in `folder`.
  File(const Bytes& bytes, std::filesystem::path folder, const std::string& signature);

  static std::vector<std::string> signatures_of(const Bytes& bytes);
  std::size_t size() const { return bytes_.size(); }
  // Makes `tensors` the inputs of the selected subgraph, in place of its own.
  void replace_inputs(Indices tensors) { replaced_inputs_[number_] = std::move(tensors); }

  File subgraph(std::int32_t number) const;
  std::int32_t number() const { return number_; }

  Indices inputs() const;
  std::vector<DeclaredInput> declared_inputs() const;
  Indices outputs() const { return list_of<std::int32_t>(subgraph_->outputs()); }
  Definitions operators() const;

  std::string name(std::int32_t tensor) const;
  // Returns the name that the selected signature gives `tensor`, or an empty string if it has none.
  std::string alias(std::int32_t tensor) const;
  std::int32_t find(const std::string& name_or_alias) const;

  // Returns the declared type of `tensor`. A resource variable's handle is reported as int32.
  TensorType type(std::int32_t tensor) const;
  // Returns whether `tensor` is a variable tensor, which keeps its contents between runs.
  bool is_variable(std::int32_t tensor) const { return definition(tensor).is_variable(); }
  bool is_external(std::int32_t tensor) const { return definition(tensor).external_buffer() != 0; }
  // `type` leaves out the quantisation of an int32 tensor, which matters only as the result of
  // QUANTIZE.
  Scale scale_of_int32(std::int32_t tensor) const;
  // A complex tensor is presented as float32, with a further last axis of two.
  bool is_complex(std::int32_t tensor) const {
    return definition(tensor).type() == ElementType::COMPLEX64;
  }
  // An int4 constant is presented as int8.
  bool is_int4(std::int32_t tensor) const { return definition(tensor).type() == ElementType::INT4; }
  std::uint64_t stored_bytes(std::int32_t tensor) const;
  DeclaredInput declaration(std::int32_t tensor) const;
  // Returns the constant contents of `tensor`, or nothing if the file stores no data for it.
  std::optional<Tensor> data(std::int32_t tensor) const;

  Builtin builtin(const OperatorDefinition& definition) const;
  std::int32_t version(const OperatorDefinition& definition) const;
  // Returns the operator's name, such as "CONV_2D", or "custom operator NAME" for a custom one.
  std::string operator_name(const OperatorDefinition& definition) const;

 private:
  const TensorDefinition& definition(std::int32_t tensor) const;
  const ExternalBuffer& external_buffer(std::uint32_t id) const;
  Bytes external_bytes(std::uint32_t id) const;

  const Bytes& bytes_;
  std::filesystem::path folder_;
  const Model* model_;
  const Signature* signature_ = nullptr;
  const Subgraph* subgraph_ = nullptr;
  std::int32_t number_ = 0;
  std::map<std::int32_t, Indices> replaced_inputs_;
};

}  // namespace ingot::tflite
