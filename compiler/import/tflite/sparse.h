// Expands the sparse weights that the TFLite converter writes for a pruned model.
#pragma once

#include "compiler/import/tflite/file.h"

namespace ingot::tflite {

// Returns the bytes of the tensor of `type` whose elements are zero, apart from `values` at the
// places that `sparsity` gives.
Bytes densify(const Sparsity& sparsity, const TensorType& type, std::span<const std::byte> values);

}  // namespace ingot::tflite
