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

// Tensors are numbered as in the first subgraph. Anything out of range throws.
class File {
 public:
  explicit File(const Bytes& bytes);

  const Subgraph& main() const { return *main_; }

  std::string name(std::int32_t tensor) const;
  // Its name in the first signature, or empty.
  std::string alias(std::int32_t tensor) const;
  std::int32_t find(const std::string& name_or_alias) const;

  TensorType type(std::int32_t tensor) const;
  DeclaredInput declaration(std::int32_t tensor) const;
  // Absent unless the file holds its elements.
  std::optional<Tensor> data(std::int32_t tensor) const;

  // Such as "CONV_2D", or a custom operator's own.
  std::string operator_name(const OperatorDefinition& definition) const;

 private:
  const TensorDefinition& definition(std::int32_t tensor) const;

  const Bytes& bytes_;
  const Model* model_;
  const Subgraph* main_ = nullptr;
};

}  // namespace ingot::tflite
