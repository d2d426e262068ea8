// Converts ONNX's tensors and element types to Ingot's.
#pragma once

#include <cstdint>
#include <filesystem>

#include "host/tensor.h"

namespace onnx {
class TensorProto;
}

namespace ingot::onnx {

// Converts a TensorProto.DataType number to a `Type`. Throws if Ingot does not support the type.
Type type_from_code(std::int64_t code);

// Reads the tensor in `proto`. If its data is in an external file, that file must be inside
// `folder`.
Tensor read_tensor(const ::onnx::TensorProto& proto, const std::filesystem::path& folder);

// A tensor of 4-bit integers is read as int8 or uint8.
bool is_int4(const ::onnx::TensorProto& proto);
Tensor read_int4_tensor(const ::onnx::TensorProto& proto, const std::filesystem::path& folder);

// Reads a tensor from a serialised TensorProto, the format of ONNX's test data files.
Tensor parse_tensor(std::span<const std::byte> file, const std::filesystem::path& folder);

}  // namespace ingot::onnx
