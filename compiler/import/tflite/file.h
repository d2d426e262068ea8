// A verified TFLite file, and its tensors in Ingot's terms.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/import/inputs.h"
#include "compiler/import/tflite/tflite_generated.h"

namespace ingot::tflite {

// The elements of a vector that may be absent.
template <typename To, typename From>
std::vector<To> list_of(const flatbuffers::Vector<From>* vector) {
  std::vector<To> list(flatbuffers::VectorLength(vector));
  for (flatbuffers::uoffset_t i = 0; i < list.size(); ++i) {
    From element;  // Files align their vectors to 4 bytes, even those of 8-byte elements.
    std::memcpy(&element, vector->Data() + i * sizeof element, sizeof element);
    list[i] = element;
  }
  return list;
}

using Indices = std::vector<std::int32_t>;
using Definitions = std::vector<const OperatorDefinition*>;

// The operator's table of options as a plain object, with the defaults if it has none.
template <typename Table>
typename Table::NativeTableType options_of(const OperatorDefinition& definition) {
  typename Table::NativeTableType unpacked;
  if (definition.options_type() == OptionsTraits<Table>::enum_value &&
      definition.options() != nullptr) {
    static_cast<const Table*>(definition.options())->UnPackTo(&unpacked);
  }
  return unpacked;
}

// The file as one of its subgraphs sees it. Each numbers its own tensors. Anything out of range
// throws.
class File {
 public:
  // Starts at the subgraph of this signature. With an empty name, that is `serving_default` or the
  // only signature, and in a file without signatures the first subgraph.
  File(const Bytes& bytes, const std::string& signature);

  File subgraph(std::int32_t number) const;
  std::int32_t number() const { return number_; }

  Indices inputs() const { return list_of<std::int32_t>(subgraph_->inputs()); }
  Indices outputs() const { return list_of<std::int32_t>(subgraph_->outputs()); }
  Definitions operators() const;

  std::string name(std::int32_t tensor) const;
  // Its name in the signature, or empty.
  std::string alias(std::int32_t tensor) const;
  std::int32_t find(const std::string& name_or_alias) const;

  // The handle of a resource variable is an int32.
  TensorType type(std::int32_t tensor) const;
  // Whether it keeps its elements from one run to the next.
  bool is_variable(std::int32_t tensor) const { return definition(tensor).is_variable(); }
  DeclaredInput declaration(std::int32_t tensor) const;
  // Absent unless the file holds its elements.
  std::optional<Tensor> data(std::int32_t tensor) const;

  Builtin builtin(const OperatorDefinition& definition) const;
  std::int32_t version(const OperatorDefinition& definition) const;
  // Such as "CONV_2D", or a custom operator's own.
  std::string operator_name(const OperatorDefinition& definition) const;

 private:
  const TensorDefinition& definition(std::int32_t tensor) const;

  const Bytes& bytes_;
  const Model* model_;
  const Signature* signature_ = nullptr;
  const Subgraph* subgraph_ = nullptr;
  std::int32_t number_ = 0;
};

}  // namespace ingot::tflite
