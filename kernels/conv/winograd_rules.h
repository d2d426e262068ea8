// Winograd's transforms, as templates over `F`, which is one float or a SIMD vector of channels.
// `read(p)` loads an `F` from address `p`, and `write(p, value)` stores one.
#pragma once

#include "kernels/conv/winograd.h"
#include "kernels/math/float_math.h"

namespace ingot::kernels::conv::INGOT_ISA {

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define INGOT_EACH(i, count) _Pragma("GCC unroll 6") for (std::uint32_t i = 0; i < (count); ++i)

// The input transform of F(2, 3) along one axis. The first output never uses `d[3]`, and the second
// never uses `d[0]`. Each output therefore depends only on its own window, even if another input is
// huge or not finite.
template <typename F>
std::array<F, 4> to_points(const std::array<F, 4>& d) {
  return {d[0] - d[2], d[1] + d[2], d[2] - d[1], d[3] - d[1]};
}

template <typename F>
std::array<F, 2> from_points(const std::array<F, 4>& m) {
  return {m[0] + m[1] + m[2], m[1] - m[2] + m[3]};
}

// The input transform of F(4, 3) along one axis. Inputs outside an output's window enter its sum
// and cancel only in exact arithmetic, so a huge or non-finite input spoils nearby outputs.
template <typename F>
std::array<F, 6> to_points(const std::array<F, 6>& d) {
  using simd::multiply_add;
  constexpr float kNear2 = kNear * kNear;
  constexpr float kFar2 = kFar * kFar;
  const auto end = [&](std::size_t i) {
    return multiply_add(F(kNear2 * kFar2), d[i],
                        multiply_add(F(-kNear2 - kFar2), d[i + 2], d[i + 4]));
  };
  const F near_even = multiply_add(F(-kFar2), d[2], d[4]);
  const F near_odd = multiply_add(F(-kFar2), d[1], d[3]);
  const F far_even = multiply_add(F(-kNear2), d[2], d[4]);
  const F far_odd = multiply_add(F(-kNear2), d[1], d[3]);
  return {end(0),
          multiply_add(F(kNear), near_odd, near_even),
          multiply_add(F(-kNear), near_odd, near_even),
          multiply_add(F(kFar), far_odd, far_even),
          multiply_add(F(-kFar), far_odd, far_even),
          end(1)};
}

template <typename F>
std::array<F, 4> from_points(const std::array<F, 6>& m) {
  using simd::multiply_add;
  const F near_even = m[1] + m[2];
  const F near_odd = m[1] - m[2];
  const F far_even = m[3] + m[4];
  const F far_odd = m[3] - m[4];
  return {m[0] + near_even + far_even, multiply_add(F(kNear), near_odd, far_odd * kFar),
          multiply_add(F(kNear * kNear), near_even, far_even * (kFar * kFar)),
          multiply_add(F(kNear * kNear * kNear), near_odd,
                       multiply_add(F(kFar * kFar * kFar), far_odd, m[5]))};
}

template <std::uint32_t kTile, typename F, typename Read, typename Write>
void transform_in(const WinogradTile& t, std::size_t c, Read read, Write write) {
  constexpr std::uint32_t kPoints = count_points(kTile);
  std::array<std::array<F, kPoints>, kPoints> rows;
  for (std::uint32_t y = 0; y < kPoints; ++y) {
    std::array<F, kPoints> row;
    INGOT_EACH(x, kPoints) row[x] = t.has(y, x) ? read(t.from + t.at(y, x, c)) : F(0.0F);
    row = to_points(row);
    INGOT_EACH(x, kPoints) rows[x][y] = row[x];
  }
  for (std::size_t x = 0; x < kPoints; ++x) {
    const std::array<F, kPoints> column = to_points(rows[x]);
    INGOT_EACH(y, kPoints) write(t.to + (y * kPoints + x) * t.point_stride + c, column[y]);
  }
}

template <std::uint32_t kTile, typename F, typename Read, typename Write>
void transform_out(const WinogradTile& t, std::size_t c, Read read, Write write) {
  constexpr std::uint32_t kPoints = count_points(kTile);
  using namespace simd::INGOT_ISA;
  std::array<std::array<F, kPoints>, kTile> rows;
  for (std::size_t x = 0; x < kPoints; ++x) {
    std::array<F, kPoints> column;
    INGOT_EACH(y, kPoints) column[y] = read(t.from + (y * kPoints + x) * t.point_stride + c);
    const std::array<F, kTile> pixels = from_points(column);
    INGOT_EACH(y, kTile) rows[y][x] = pixels[y];
  }
  const F bias = t.bias != nullptr ? read(t.bias + c) : F(0.0F);
  for (std::uint32_t y = 0; y < t.rows.end; ++y) {
    const std::array<F, kTile> row = from_points(rows[y]);
    INGOT_EACH(x, kTile) {
      if (x >= t.columns.end) break;
      const std::size_t at = t.at(y, x, c);
      const F sum = t.residual != nullptr ? row[x] + bias + read(t.residual + at) : row[x] + bias;
      write(t.to + at, at_most(at_least(sum, F(t.min)), F(t.max)));
    }
  }
}

#undef INGOT_EACH

}  // namespace ingot::kernels::conv::INGOT_ISA
