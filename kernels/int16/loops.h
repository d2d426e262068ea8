// The interface between the int16 kernels and their tuned inner loops.
#pragma once

#include "kernels/elementwise/loops.h"
#include "kernels/int16/rounding.h"
#include "kernels/int16/variants.h"
#include "kernels/mcu/isa.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::int16 {

// The most channels that an inner loop takes at a time.
inline constexpr std::uint32_t kBlockColumns = kHasVariants ? 32 : 16;

// The dot products, modulo 2^32, of `rows` staged patches with `columns` filters. The patches must
// be zero from `terms` up to a multiple of kDepthStep.
struct Dots {
  const std::int16_t* patches;
  std::size_t patch_stride;
  std::uint32_t rows;
  const std::int8_t* weights;
  std::size_t weight_stride;
  std::uint32_t columns;
  std::uint32_t terms;
  std::int32_t* sums;  // [rows][kBlockColumns]
};

// The sums of `channels` of `rows` consecutive pixels.
template <typename Sum>
struct Block {
  // The most channels, and the distance between rows. A microcontroller has little stack.
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers)
  static constexpr std::uint32_t kColumns = kHasVariants || sizeof(Sum) == 4 ? kBlockColumns
                                            : mcu::kIsa == Isa::kHelium      ? 2
                                                                             : 4;

  const Sum* sums;
  std::uint32_t rows;
  Range channels;
  std::size_t first_pixel;

  Sum at(std::size_t row, std::size_t channel) const {
    return sums[row * kColumns + (channel - channels.begin)];
  }
};

// What turns a convolution's sums into int16 results.
struct Scaling {
  const void* bias;  // May be null.
  const std::int32_t* multipliers;
  const std::int32_t* shifts;
  std::size_t step;  // 1 if each channel has its own factor, and otherwise 0.
  Limits limits;
  std::int16_t* output;
  std::size_t stride;
};

// The depthwise sums of `count` channels of one staged patch, whose taps are `stride` apart.
struct Taps {
  const std::int16_t* patch;
  const std::int8_t* weights;
  std::size_t stride;
  std::uint32_t taps;
  std::uint32_t count;
  std::int32_t* sums;
};

// Takes `count` channels of `taps` pixels, which are `stride` apart, into their totals.
struct Fold {
  const std::int16_t* inputs;
  std::size_t stride;
  std::uint32_t taps;
  std::uint32_t count;
  bool takes_max;
  std::int32_t* totals;
};

enum class Function : std::uint8_t { kAdd, kSub, kMul, kPrelu, kSquaredDifference };
inline constexpr int kHeadroomBits = 15;

// The `Row::context` of a binary step.
struct Factors {
  const std::int32_t* multipliers;
  const std::int32_t* shifts;
  std::int32_t a_zero_point;
  std::int32_t b_zero_point;
  fb::WideRounding rounding;
  Limits limits;
};

struct Loops {
  void (*find_dots)(const Dots& dots);
  void (*sum_taps)(const Taps& taps);
  void (*fold)(const Fold& fold);
  // Add, subtract and multiply, with `WideRounding::Twice`.
  std::array<elementwise::RowFunction, 3> rows;
};
INGOT_VARIANTS(Loops, loops_for)

// A microcontroller calls its loops by name, so that firmware links only those that it uses.
void find_dots_on_mcu(const Dots& dots);
// Writes narrow sums with the rounding HalfEven, or else HalfUp.
template <bool kToEven>
[[gnu::flatten]] void scale_on_mcu(const Scaling& scaling, const Block<std::int32_t>& block);
void sum_taps_on_mcu(const Taps& taps);
void fold_on_mcu(const Fold& fold);
template <Function kFunction>
[[gnu::flatten]] bool combine_on_mcu(const elementwise::Row& row);
// These two take at least one element. The second exists with DSP and with Helium.
template <typename In, typename Out>
[[gnu::flatten]] void rescale_on_mcu(const fb::Int16Rescale& p, const In* x, std::uint32_t count,
                                     Out* y);
void interpolate_on_mcu(const std::int16_t* table, const std::int16_t* x, std::uint32_t count,
                        std::int16_t* y);
// DSP only: swaps the middle two of every four inputs of a patch, into the order in which `sxtb16`
// unpacks a word of weights.
void swap_middles(std::int16_t* patch, std::uint32_t count);

// Returns whether `isa` is that of this build's microcontroller.
constexpr bool is_mcu(Isa isa) { return mcu::kHasVariant && isa == mcu::kIsa; }

}  // namespace ingot::kernels::int16
