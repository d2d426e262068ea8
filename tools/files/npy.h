// Reads and writes NumPy's .npy files.
#pragma once

#include <span>

#include "host/tensor.h"

namespace ingot::tools {

// Parses a .npy file of format version 1 to 3, in either byte order and in C or Fortran order.
// Throws an `Error` that gives the cause if the file is invalid or unsupported.
Tensor parse_npy(std::span<const std::byte> file);

struct NpyHeader {
  Type type;
  Shape shape;
  bool is_big_endian;
  bool is_fortran_order;
  std::size_t data_offset = 0;
};

// The two halves of `parse_npy`. The first takes the start of a file of `file_bytes` bytes.
NpyHeader parse_npy_header(std::span<const std::byte> start, std::uint64_t file_bytes);
Tensor decode_npy(const NpyHeader& header, Bytes data);

// Returns `tensor` as a .npy file of format version 1, little-endian and in C order.
Bytes to_npy(const Tensor& tensor);

}  // namespace ingot::tools
