// Reads and writes NumPy's .npy files.
#pragma once

#include <span>

#include "host/tensor.h"

namespace ingot::tools {

// Parses a .npy file of format version 1 to 3, in either byte order and in C or Fortran order.
// Throws an `Error` that gives the cause if the file is invalid or unsupported.
Tensor parse_npy(std::span<const std::byte> file);

// Returns `tensor` as a .npy file of format version 1, little-endian and in C order.
Bytes to_npy(const Tensor& tensor);

}  // namespace ingot::tools
