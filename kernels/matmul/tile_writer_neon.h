// Requantises a tile of int32 sums directly from its registers, on AArch64. Requantisation takes so
// few instructions there that passing the sums through the stack would add about 50% to its cost.
// Include this after dots_neon.h and "kernels/simd/requantize.h".
#pragma once

namespace ingot::kernels::matmul::INGOT_ISA {

class TileWriter {
 public:
  // Prepares to write the register tiles of `columns`, from the first of `rows` downwards. Returns
  // false if the block needs the general path: it outputs raw sums, B has a zero point, `columns`
  // extends past its end, or the scale factors do not suit a `RightShiftRequantizer`.
  bool prepare(const Int8Block& block, Range rows, Range columns) {
    const std::span requantizers = std::span(requantizers_).first(columns.size() / kLanes);
    if (block.sums != nullptr || block.b_zero_point != 0 || columns.end > block.columns ||
        !find_shrinkers(*block.requantizer, block.first_channel + columns.begin, requantizers))
      return false;
    for (RightShiftRequantizer& requantizer : requantizers) requantizer = requantizer.raised();
    const Requantizer& r = *block.requantizer;
    twice_zero_point_ = vdupq_n_s16(static_cast<std::int16_t>(2 * r.zero_point));
    low_ = vdupq_n_s8(static_cast<std::int8_t>(r.low + r.zero_point));
    high_ = vdupq_n_s8(static_cast<std::int8_t>(r.high + r.zero_point));
    may_be_negative_ = r.low < 0;
    clamps_ = r.high - r.low != UINT8_MAX;
    stride_ = block.c_stride;
    c_ = block.c + rows.begin * stride_ + columns.begin;
    return true;
  }
  bool is_prepared() const { return c_ != nullptr; }

  template <std::uint32_t kRows, std::uint32_t kVectors>
  void write(const Dots<kRows, kVectors>& dots) {
    static_assert(kVectors == 2 || kVectors == 4, "a row is half a register or a whole one");
    int8x16_t rows[kRows];
    may_be_negative_ ? narrow<true>(dots, rows) : narrow<false>(dots, rows);
    if (clamps_) {
      INGOT_UNROLL
      for (int8x16_t& row : rows) row = vminq_s8(vmaxq_s8(row, low_), high_);
    }
    const std::size_t stride = stride_;
    std::int8_t* c = c_;
    INGOT_UNROLL
    for (std::uint32_t r = 0; r < kRows; ++r, c += stride)
      kVectors == 4 ? vst1q_s8(c, rows[r]) : vst1_s8(c, vget_low_s8(rows[r]));
    c_ = c;
  }

 private:
  // Requantises the sums in `dots` to one vector of int8 per row. `unrounded` leaves twice each
  // result in the upper 16 bits of a lane, and one instruction collects eight of those halves. The
  // saturating narrowing to int8 then also does the final rounding shift.
  template <bool kMayBeNegative, std::uint32_t kRows, std::uint32_t kVectors>
  void narrow(const Dots<kRows, kVectors>& dots, int8x16_t (&rows)[kRows]) const {
    INGOT_UNROLL
    for (std::uint32_t r = 0; r < kRows; ++r) {
      const auto halves = [&](std::uint32_t v) {
        return vreinterpretq_s16_s32(requantizers_[v].unrounded<kMayBeNegative>(dots.sum(r, v)).v);
      };
      const auto eight = [&](std::uint32_t v) {
        return vqrshrn_n_s16(vqaddq_s16(vuzp2q_s16(halves(v), halves(v + 1)), twice_zero_point_),
                             1);
      };
      rows[r] = vcombine_s8(eight(0), kVectors == 4 ? eight(kVectors - 2) : vdup_n_s8(0));
    }
  }

  std::array<RightShiftRequantizer, kTileVectors> requantizers_;
  int16x8_t twice_zero_point_;
  int8x16_t low_, high_;
  std::int8_t* c_ = nullptr;
  std::size_t stride_;
  bool may_be_negative_;
  bool clamps_;  // False if the output range is all of int8, so that saturation is enough.
};

}  // namespace ingot::kernels::matmul::INGOT_ISA
