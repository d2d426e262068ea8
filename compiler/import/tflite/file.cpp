// Verifies a TFLite file, and converts its tensors and operator codes to Ingot's types.
#include "compiler/import/tflite/file.h"

#include <algorithm>
#include <cmath>

#include "compiler/import/external_data.h"
#include "compiler/import/nibbles.h"
#include "compiler/import/tflite/sparse.h"
#include "compiler/import/tflite/versions.h"
#include "host/error.h"

namespace ingot::tflite {
namespace {

template <typename T>
const T& entry(const flatbuffers::Vector<flatbuffers::Offset<T>>* vector, std::int64_t index,
               std::string_view what) {
  require(index >= 0 && std::cmp_less(index, flatbuffers::VectorLength(vector)),
          "the file has no {} {}", what, index);
  return *vector->Get(static_cast<flatbuffers::uoffset_t>(index));
}

Type element_of(ElementType type) {
  switch (type) {
    case ElementType::COMPLEX64:
    case ElementType::FLOAT32: return Type::kFloat32;
    case ElementType::FLOAT16: return Type::kFloat16;
    case ElementType::FLOAT64: return Type::kFloat64;
    case ElementType::INT4:
    case ElementType::INT8: return Type::kInt8;
    case ElementType::UINT8: return Type::kUint8;
    case ElementType::INT16: return Type::kInt16;
    case ElementType::UINT16: return Type::kUint16;
    case ElementType::RESOURCE:
    case ElementType::INT32: return Type::kInt32;
    case ElementType::UINT32: return Type::kUint32;
    case ElementType::INT64: return Type::kInt64;
    case ElementType::UINT64: return Type::kUint64;
    case ElementType::BOOL: return Type::kBool;
    default:
      fail("the type {} ({}) is not supported", EnumNameElementType(type), static_cast<int>(type));
  }
}

std::optional<Quantization> quantization_of(const QuantizationDefinition* definition, Type element,
                                            const Shape& shape) {
  // The quantisation of int32 and wider tensors is ignored. Those are biases, whose scale follows
  // from their layer, and some converters wrote a wrong quantisation axis for them.
  if (definition == nullptr || is_float(element) || element_bytes(element) > 2 ||
      element == Type::kBool)
    return std::nullopt;
  require(definition->details_type() == 0, "custom and blockwise quantisation are not supported");
  Quantization result{list_of<float>(definition->scale())};
  const auto zero_points = list_of<std::int64_t>(definition->zero_point());
  if (result.scales.empty() || result.scales == std::vector{0.0F}) return std::nullopt;
  require(zero_points.size() == result.scales.size() || zero_points.size() <= 1,
          "it has {} scales and {} zero points", result.scales.size(), zero_points.size());
  for (std::size_t i = 0; i < result.scales.size(); ++i) {
    require(std::isfinite(result.scales[i]) && result.scales[i] >= 0, "it has the scale {}",
            result.scales[i]);
    const std::int64_t zero_point = zero_points.empty() ? 0 : zero_points[i % zero_points.size()];
    Tensor::from_numbers(element, {},
                         std::array{static_cast<double>(zero_point)});  // Throws if out of range.
    result.zero_points.push_back(static_cast<std::int32_t>(zero_point));
  }
  if (result.is_per_tensor()) return result;
  result.axis = shape.size() == 1 ? 0 : static_cast<std::size_t>(definition->quantized_dimension());
  require(result.axis < shape.size() && shape[result.axis] == std::ssize(result.scales),
          "its {} scales do not fit axis {} of {}", result.scales.size(),
          definition->quantized_dimension(), to_string(shape));
  return result;
}

// Returns the signature named `wanted`, or the default one if `wanted` is empty. Returns null if
// the file has no signatures and `wanted` is empty.
const Signature* choose_signature(const Model& model, const std::string& wanted) {
  const std::size_t count = flatbuffers::VectorLength(model.signatures());
  if (count == 0) {
    require(wanted.empty(), "it has no signatures; leave out --signature");
    return nullptr;
  }
  if (count == 1 && wanted.empty()) return model.signatures()->Get(0);
  std::string names;
  for (const Signature* signature : *model.signatures()) {
    const std::string key = flatbuffers::GetString(signature->key());
    if (key == (wanted.empty() ? "serving_default" : wanted)) return signature;
    names += fmt::format("{}'{}'", names.empty() ? "" : ", ", key);
  }
  require(wanted.empty(), "it has no signature '{}'; give --signature one of {}", wanted, names);
  fail("it has {} signatures, and none is 'serving_default'; give --signature one of {}", count,
       names);
}

const Model& verified(const Bytes& bytes) {
  const std::size_t size = std::min<std::size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), size,
                                 {.max_tables = 1 << 24});
  require(VerifyModelBuffer(verifier), "it begins as a TFLite model, but is truncated or damaged");
  const Model& model = *GetModel(bytes.data());
  require(model.version() == kSchemaVersion,
          "TFLite's schema version {} is not supported; version {} is", model.version(),
          kSchemaVersion);
  return model;
}

}  // namespace

File::File(const Bytes& bytes, std::filesystem::path folder, const std::string& signature)
    : bytes_(bytes), folder_(std::move(folder)), model_(&verified(bytes)) {
  signature_ = choose_signature(*model_, signature);
  const std::uint32_t number = signature_ != nullptr ? signature_->subgraph() : 0;
  subgraph_ = &entry(model_->subgraphs(), number, "subgraph");
  number_ = static_cast<std::int32_t>(number);
}

File File::subgraph(std::int32_t number) const {
  File other = *this;
  other.subgraph_ = &entry(model_->subgraphs(), number, "subgraph");
  other.number_ = number;
  return other;
}

std::vector<std::string> File::signatures_of(const Bytes& bytes) {
  std::vector<std::string> keys;
  const auto* signatures = verified(bytes).signatures();
  keys.reserve(flatbuffers::VectorLength(signatures));
  for (flatbuffers::uoffset_t i = 0; i < flatbuffers::VectorLength(signatures); ++i)
    keys.push_back(flatbuffers::GetString(signatures->Get(i)->key()));
  return keys;
}

Indices File::inputs() const {
  const auto replaced = replaced_inputs_.find(number_);
  return replaced != replaced_inputs_.end() ? replaced->second
                                            : list_of<std::int32_t>(subgraph_->inputs());
}

std::vector<DeclaredInput> File::declared_inputs() const {
  std::vector<DeclaredInput> declared;
  for (const std::int32_t tensor : inputs()) declared.push_back(declaration(tensor));
  return declared;
}

Definitions File::operators() const {
  const auto* operators = subgraph_->operators();
  return operators != nullptr ? Definitions(operators->begin(), operators->end()) : Definitions();
}

const TensorDefinition& File::definition(std::int32_t tensor) const {
  return entry(subgraph_->tensors(), tensor, "tensor");
}

std::string File::name(std::int32_t tensor) const {
  const std::string name = flatbuffers::GetString(definition(tensor).name());
  return name.empty() ? fmt::format("tensor_{}", tensor) : name;
}

std::string File::alias(std::int32_t tensor) const {
  if (signature_ == nullptr || std::cmp_not_equal(signature_->subgraph(), number_)) return {};
  for (const auto* ports : {signature_->inputs(), signature_->outputs()}) {
    if (ports == nullptr) continue;
    for (const SignatureTensor* port : *ports) {
      if (std::cmp_equal(port->tensor(), tensor)) return flatbuffers::GetString(port->name());
    }
  }
  return {};
}

std::int32_t File::find(const std::string& name_or_alias) const {
  for (const auto naming : {&File::name, &File::alias}) {
    for (std::int32_t tensor = 0;
         std::cmp_less(tensor, flatbuffers::VectorLength(subgraph_->tensors())); ++tensor) {
      if (!name_or_alias.empty() && (this->*naming)(tensor) == name_or_alias) return tensor;
    }
  }
  fail("the model has no tensor '{}'", name_or_alias);
}

TensorType File::type(std::int32_t tensor) const {
  const TensorDefinition& given = definition(tensor);
  try {
    require(!is_int4(tensor) || stored_bytes(tensor) != 0, "only weights may be INT4");
    TensorType type{element_of(given.type()), list_of<std::int64_t>(given.shape())};
    if (is_complex(tensor)) type.shape.push_back(2);
    type.quantization = quantization_of(given.quantization(), type.element, type.shape);
    return type;
  } catch (const Error& error) {
    fail("the tensor '{}': {}", name(tensor), error.what());
  }
}

Scale File::scale_of_int32(std::int32_t tensor) const {
  const QuantizationDefinition* given = definition(tensor).quantization();
  const std::vector<float> scales =
      given != nullptr ? list_of<float>(given->scale()) : std::vector<float>();
  require(scales.size() == 1 && scales[0] > 0, "its int32 output must have one scale");
  const Shape zero_points = list_of<std::int64_t>(given->zero_point());
  return {scales[0], zero_points.empty() ? 0 : static_cast<std::int32_t>(zero_points[0])};
}

DeclaredInput File::declaration(std::int32_t tensor) const {
  const TensorType given = type(tensor);
  Shape signature = list_of<std::int64_t>(definition(tensor).shape_signature());
  if (!signature.empty() && is_complex(tensor)) signature.push_back(2);
  std::vector<Dimension> dimensions;
  for (const std::int64_t extent : signature.empty() ? given.shape : signature) {
    dimensions.push_back(extent >= 0 ? Dimension{extent}
                                     : Dimension{{}, dimensions.empty() ? "batch" : ""});
  }
  return {name(tensor), alias(tensor), given.element, given.quantization, dimensions};
}

const ExternalBuffer& File::external_buffer(std::uint32_t id) const {
  for (flatbuffers::uoffset_t i = 0; i < flatbuffers::VectorLength(model_->external_buffers());
       ++i) {
    if (model_->external_buffers()->Get(i)->id() == id) return *model_->external_buffers()->Get(i);
  }
  fail("the file has no external buffer {}", id);
}

Bytes File::external_bytes(std::uint32_t id) const {
  const ExternalBuffer& buffer = external_buffer(id);
  const ExternalFile& file = entry(model_->external_files(), buffer.file(), "file of weights");
  return read_external_data(folder_, flatbuffers::GetString(file.path()), buffer.offset(),
                            buffer.size());
}

std::uint64_t File::stored_bytes(std::int32_t tensor) const {
  const TensorDefinition& given = definition(tensor);
  const BufferDefinition& buffer = entry(model_->buffers(), given.buffer(), "buffer");
  return is_external(tensor)   ? external_buffer(given.external_buffer()).size()
         : buffer.offset() > 1 ? buffer.size()
                               : flatbuffers::VectorLength(buffer.data());
}

std::optional<Tensor> File::data(std::int32_t tensor) const {
  const TensorDefinition& given = definition(tensor);
  const BufferDefinition& buffer = entry(model_->buffers(), given.buffer(), "buffer");
  std::span<const std::byte> bytes;
  if (buffer.offset() > 1) {
    require(buffer.offset() <= bytes_.size() && buffer.size() <= bytes_.size() - buffer.offset(),
            "the file is truncated: the tensor '{}' lies past its end", name(tensor));
    bytes = std::span(bytes_).subspan(buffer.offset(), buffer.size());
  } else if (buffer.data() != nullptr) {
    bytes = std::as_bytes(std::span(buffer.data()->data(), buffer.data()->size()));
  }
  TensorType declared = type(tensor);
  if (bytes.empty() && declared.count() != 0 && !is_external(tensor) && given.sparsity() == nullptr)
    return std::nullopt;
  try {
    Bytes stored = is_external(tensor) ? external_bytes(given.external_buffer()) : to_bytes(bytes);
    if (is_int4(tensor)) stored = unpack_nibbles(stored, declared.count(), true);
    if (given.sparsity() != nullptr) stored = densify(*given.sparsity(), declared, stored);
    return Tensor{declared.element, std::move(declared.shape), std::move(stored)};
  } catch (const Error& error) {
    fail("the tensor '{}': {}", name(tensor), error.what());
  }
}

Builtin File::builtin(const OperatorDefinition& definition) const {
  const OperatorCode& code = entry(model_->codes(), definition.code(), "operator code");
  return std::max(code.builtin(), static_cast<Builtin>(code.small_builtin()));
}

std::int32_t File::version(const OperatorDefinition& definition) const {
  return entry(model_->codes(), definition.code(), "operator code").version();
}

std::string File::operator_name(const OperatorDefinition& definition) const {
  const Builtin code = builtin(definition);
  if (code == Builtin::CUSTOM) {
    return std::string(kCustomPrefix) +
           flatbuffers::GetString(model_->codes()->Get(definition.code())->custom());
  }
  const std::string name = EnumNameBuiltin(code);
  return name.empty() ? fmt::format("builtin {}", static_cast<int>(code)) : name;
}

}  // namespace ingot::tflite
