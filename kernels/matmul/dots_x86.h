// The register tile of the int8 matrix product on x86. Include this after "kernels/simd/begin.h".
//
// Inputs and weights are both widened to int16. Each lane accumulates one column, and adds two
// products per instruction. vpmaddubsw would be faster, but its 16-bit sums saturate.
#pragma once

namespace ingot::kernels::matmul::INGOT_ISA {

using namespace simd::INGOT_ISA;

using Input = std::int16_t;
inline constexpr Packing kPacking = kX86Int8;
inline constexpr std::uint32_t kWidth = kPacking.width;
inline constexpr std::uint32_t kDepthLog2 = kPacking.depth_log2;
static_assert(sizeof(Input) == kPacking.staged_bytes);
inline constexpr std::uint32_t kTileRows = kLanes == 16 ? 8 : kLanes == 8 ? 6 : 4;
inline constexpr std::uint32_t kTileVectors = kLanes == 16 ? 3 : 2;

inline void stage(const std::int8_t* inputs, std::size_t count, std::byte* staged) {
  constexpr std::size_t kStep = 2 * std::size_t{kLanes};
  const auto widen = [&](std::size_t at) {
    store(reinterpret_cast<std::int32_t*>(staged + 2 * at), load_pairs(inputs + at));
  };
  if (count < kStep) {
    std::copy_n(inputs, count, reinterpret_cast<Input*>(staged));
    return;
  }
  for (std::size_t at = 0; at + kStep < count; at += kStep) widen(at);
  widen(count - kStep);
}

template <std::uint32_t kRows, std::uint32_t kVectors>
class Dots {
 public:
  explicit Dots(const I32* bias) {
    INGOT_UNROLL
    for (std::uint32_t i = 0; i < kRows * kVectors; ++i)
      sums_[i / kVectors][i % kVectors] = bias[i % kVectors];
  }

  // Accumulates `depth` products for each row in `a`, starting at the row's element `k`. Advances
  // `b` past the weights that were used.
  void add(const std::array<const Input*, kRows>& a, std::size_t k, std::size_t depth,
           const std::int8_t*& b, std::size_t panel_stride, bool /*is_symmetric*/) {
    for (const std::size_t end = k + depth; k != end; k += 2, b += 2 * std::size_t{kWidth}) {
      I32 weights[kVectors];
      INGOT_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v)
        weights[v] = load_pairs(b + v * kLanes / kWidth * panel_stride + v * kLanes % kWidth * 2);
      INGOT_UNROLL
      for (std::uint32_t r = 0; r < kRows; ++r) {
        std::int32_t pair = 0;
        std::memcpy(&pair, a[r] + k, sizeof pair);
        INGOT_UNROLL
        for (std::uint32_t v = 0; v < kVectors; ++v) {
          auto sum = (sums_[r][v] + multiply_pairs(pair, weights[v])).v;
          asm("" : "+v"(sum));  // Stops GCC from computing all products first and spilling them.
          sums_[r][v] = sum;
        }
      }
    }
  }

  I32 sum(std::uint32_t r, std::uint32_t v) const { return sums_[r][v]; }

 private:
  I32 sums_[kRows][kVectors];
};

}  // namespace ingot::kernels::matmul::INGOT_ISA
