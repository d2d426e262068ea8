// NumPy's .npy files.
#pragma once

#include <filesystem>
#include <span>

#include "compiler/tensor.h"

namespace ingot::cli {

// Reads format versions 1 to 3, in either byte order and either axis order. Throws an `Error` that
// gives the cause; `read_npy` adds the file's name.
Tensor parse_npy(std::span<const std::byte> file);
Tensor read_npy(const std::filesystem::path& path);

// Format version 1, little-endian, in C order.
Bytes to_npy(const Tensor& tensor);

}  // namespace ingot::cli
