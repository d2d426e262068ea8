// Reads a TensorProto's elements from its raw bytes, its typed fields or an external file.
#include "compiler/import/onnx/tensors.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "compiler/import/external_data.h"
#include "compiler/import/nibbles.h"
#include "host/error.h"

namespace ingot::onnx {
namespace {

namespace fs = std::filesystem;

// Returns the `size` least significant bytes of each of `numbers`, concatenated.
template <typename Numbers>
Bytes low_bytes(const Numbers& numbers, std::size_t size) {
  Bytes bytes;
  for (const auto number : numbers) {
    const auto all = std::as_bytes(std::span(&number, 1));
    bytes.insert(bytes.end(), all.begin(), all.begin() + static_cast<std::ptrdiff_t>(size));
  }
  return bytes;
}

Bytes read_typed_field(const ::onnx::TensorProto& proto, Type type) {
  switch (type) {
    case Type::kFloat32: return low_bytes(proto.float_data(), 4);
    case Type::kFloat64: return low_bytes(proto.double_data(), 8);
    case Type::kInt64: return low_bytes(proto.int64_data(), 8);
    case Type::kUint32:
    case Type::kUint64: return low_bytes(proto.uint64_data(), element_bytes(type));
    default: return low_bytes(proto.int32_data(), element_bytes(type));
  }
}

std::uint64_t parse_size(const std::string& text) {
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  require(error == std::errc() && end == text.data() + text.size(),
          "its external data has the offset or length '{}'", text);
  return size;
}

Bytes read_external(const ::onnx::TensorProto& proto, const fs::path& folder, std::uint64_t size) {
  std::string location;
  std::uint64_t offset = 0;
  for (const auto& entry : proto.external_data()) {
    if (entry.key() == "location") location = entry.value();
    if (entry.key() == "offset") offset = parse_size(entry.value());
    if (entry.key() == "length")
      require(parse_size(entry.value()) == size,
              "its external data has {} bytes, and its shape needs {}", entry.value(), size);
  }
  return read_external_data(folder, location, offset, size);
}

Bytes read_bytes(const ::onnx::TensorProto& proto, Type type, const fs::path& folder,
                 std::uint64_t size) {
  if (proto.data_location() == ::onnx::TensorProto::EXTERNAL)
    return read_external(proto, folder, size);
  return proto.has_raw_data() ? to_bytes(proto.raw_data()) : read_typed_field(proto, type);
}

constexpr int kUint4Code = 21;
constexpr int kInt4Code = 22;

}  // namespace

Type type_from_code(std::int64_t code) {
  switch (code) {
    case 1: return Type::kFloat32;
    case 2: return Type::kUint8;
    case 3: return Type::kInt8;
    case 4: return Type::kUint16;
    case 5: return Type::kInt16;
    case 6: return Type::kInt32;
    case 7: return Type::kInt64;
    case 9: return Type::kBool;
    case 10: return Type::kFloat16;
    case 11: return Type::kFloat64;
    case 12: return Type::kUint32;
    case 13: return Type::kUint64;
    case 8: fail("the type string is not supported");
    case 14:
    case 15: fail("complex types are not supported");
    case kUint4Code:
    case kInt4Code: fail("only initialisers that are dequantised may have 4 bits");
    case 16: fail("the type bfloat16 is not supported");
    default:
      fail("ONNX's type {} is not supported; floats under 16 bits and integers under 8 are not",
           code);
  }
}

Tensor read_tensor(const ::onnx::TensorProto& proto, const fs::path& folder) {
  Tensor tensor{type_from_code(proto.data_type()), {proto.dims().begin(), proto.dims().end()}};
  const std::uint64_t size =
      static_cast<std::uint64_t>(count_elements(tensor.shape)) * element_bytes(tensor.type);
  tensor.bytes = read_bytes(proto, tensor.type, folder, size);
  require(tensor.bytes.size() == size, "it has {} bytes of data, and its shape {} needs {}",
          tensor.bytes.size(), to_string(tensor.shape), size);
  return tensor;
}

bool is_int4(const ::onnx::TensorProto& proto) {
  return proto.data_type() == kUint4Code || proto.data_type() == kInt4Code;
}

Tensor read_int4_tensor(const ::onnx::TensorProto& proto, const fs::path& folder) {
  const bool is_signed = proto.data_type() == kInt4Code;
  const Shape shape(proto.dims().begin(), proto.dims().end());
  const Bytes pairs = read_bytes(proto, Type::kUint8, folder,
                                 static_cast<std::uint64_t>(count_elements(shape) + 1) / 2);
  return {is_signed ? Type::kInt8 : Type::kUint8, shape,
          unpack_nibbles(pairs, count_elements(shape), is_signed)};
}

Tensor parse_tensor(std::span<const std::byte> file, const fs::path& folder) {
  ::onnx::TensorProto proto;
  require(proto.ParseFromArray(file.data(), static_cast<int>(file.size())) && proto.has_data_type(),
          "it is not an ONNX tensor");
  return read_tensor(proto, folder);
}

}  // namespace ingot::onnx
