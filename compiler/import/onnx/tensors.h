#pragma once

#include <cstdint>
#include <filesystem>

#include "host/tensor.h"

namespace onnx {
class TensorProto;
}

namespace ingot::onnx {

// From the number of a TensorProto.DataType. Throws for a type that Ingot lacks.
Type type_from_code(std::int64_t code);

// External data must lie inside `folder`.
Tensor read_tensor(const ::onnx::TensorProto& proto, const std::filesystem::path& folder);

// From a serialised TensorProto, as in ONNX's test data.
Tensor parse_tensor(std::span<const std::byte> file, const std::filesystem::path& folder);

}  // namespace ingot::onnx
