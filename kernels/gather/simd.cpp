// The SIMD inner loops of gather and embedding bags, which copy or accumulate rows of a table.
#include "kernels/gather/loops.h"
#include "kernels/simd/begin.h"
// The headers below are compiled for this instruction set, so they must follow begin.h.
#include "kernels/gather/bag_rules.h"

namespace ingot::kernels::gather::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

constexpr std::size_t kVectorBytes = sizeof(I32);
constexpr std::size_t kCacheLineBytes = 64;

// Copies rows whose size is from `kBytes` to 2 * `kBytes`. Each row takes at most two fixed-size
// copies, one for its start and one for its end, which may overlap.
template <std::size_t kBytes>
void copy_short_rows(const std::byte* table, std::span<const std::uint32_t> offsets,
                     std::size_t row_bytes, std::byte* output) {
  const std::size_t last = row_bytes - kBytes;
  if (last == 0) {
#pragma GCC unroll 4
    for (const std::uint32_t offset : offsets)
      std::memcpy(std::exchange(output, output + kBytes), table + offset, kBytes);
    return;
  }
  for (const std::uint32_t offset : offsets) {
    std::memcpy(output, table + offset, kBytes);
    std::memcpy(output + last, table + offset + last, kBytes);
    output += row_bytes;
  }
}

// Prefetches the first few cache lines of `row`. The hardware prefetcher cannot predict where the
// next row starts, but it does follow a long row once reading has begun.
void prefetch_row(const std::byte* row, std::size_t row_bytes) {
  const std::size_t bytes = std::min(row_bytes, 8 * kCacheLineBytes);
  for (std::size_t at = 0; at < bytes; at += kCacheLineBytes) __builtin_prefetch(row + at);
}

void copy_long_rows(const std::byte* table, std::span<const std::uint32_t> offsets,
                    std::size_t row_bytes, std::byte* output) {
  constexpr std::size_t kRowsAhead = 8;
  for (const std::uint32_t offset : offsets.first(std::min(kRowsAhead, offsets.size()))) {
    prefetch_row(table + offset, row_bytes);
  }
  const std::size_t last = row_bytes - kVectorBytes;
  for (std::size_t i = 0; i < offsets.size(); ++i, output += row_bytes) {
    if (i + kRowsAhead < offsets.size()) prefetch_row(table + offsets[i + kRowsAhead], row_bytes);
    const std::byte* row = table + offsets[i];
    for (std::size_t at = 0; at < last; at += kVectorBytes) copy_vector(output + at, row + at);
    copy_vector(output + last, row + last);
  }
}

void copy_rows(const std::byte* table, std::span<const std::uint32_t> offsets,
               std::size_t row_bytes, std::byte* output) {
  const auto copy = row_bytes >= kVectorBytes ? copy_long_rows
                    : row_bytes >= 32         ? copy_short_rows<32>
                    : row_bytes >= 16         ? copy_short_rows<16>
                    : row_bytes >= 8          ? copy_short_rows<8>
                    : row_bytes >= 4          ? copy_short_rows<4>
                    : row_bytes >= 2          ? copy_short_rows<2>
                                              : copy_short_rows<1>;
  copy(table, offsets, row_bytes, output);
}

F32 load_floats(const float* elements, std::uint32_t lanes) { return load(elements, lanes); }

// Loads float16 elements and widens them to float32. No intermediate float32 is subnormal, because
// some processors flush subnormals to zero.
F32 load_floats(const std::uint16_t* elements, std::uint32_t lanes) {
  std::array<std::int32_t, kLanes> words{};
  for (std::uint32_t i = 0; i < lanes; ++i) words[i] = elements[i];
  const I32 bits = load(words.data());
  const I32 size = bits & 0x7FFF;
  const I32 normal = (size << 13) + select(size < 0x7C00, I32(112 << 23), I32(224 << 23));
  const I32 subnormal = bits_of(to_float(size) * 0x1p-24F);
  return from_bits(select(size < 0x400, subnormal, normal) | (bits ^ size) << 16);
}

template <typename Element>
[[gnu::flatten]] void take_row(const BagRow& shared) {
  const BagRow row = shared;  // A local copy, which the output stores cannot alias.
  for_each_vector(row.width, [&](std::uint32_t at, std::uint32_t lanes) {
    const F32 elements = load_floats(reinterpret_cast<const Element*>(row.elements) + at, lanes);
    store(row.totals + at, take_into_bag(row, load(row.totals + at, lanes), elements), lanes);
  });
}

}  // namespace

constinit const Loops kLoops{copy_rows, take_row<float>, take_row<std::uint16_t>};

}  // namespace ingot::kernels::gather::INGOT_ISA

INGOT_SIMD_END
