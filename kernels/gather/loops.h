#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/simd/variants.h"

namespace ingot::kernels::gather {

struct Loops {
  // Copies the row at each of the byte `offsets` of `table` to consecutive rows of `output`.
  void (*copy_rows)(const std::byte* table, std::span<const std::uint32_t> offsets,
                    std::size_t row_bytes, std::byte* output);
};
INGOT_VARIANTS(Loops, loops_for)

}  // namespace ingot::kernels::gather
