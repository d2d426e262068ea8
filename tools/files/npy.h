// NumPy's .npy files.
#pragma once

#include <span>

#include "host/tensor.h"

namespace ingot::tools {

// Reads format versions 1 to 3, in either byte order and either axis order. Throws an `Error` that
// gives the cause.
Tensor parse_npy(std::span<const std::byte> file);

// Format version 1, little-endian, in C order.
Bytes to_npy(const Tensor& tensor);

}  // namespace ingot::tools
