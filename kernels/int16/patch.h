// How the values of a patch become the int16 inputs of a product, and how its sums become results.
#pragma once

#include <bit>
#include <limits>

#include "kernels/entry/entry.h"
#include "kernels/int16/loops.h"
#include "kernels/math/scalar.h"
#include "kernels/matmul/cuts.h"
#include "kernels/mcu/bytes.h"

namespace ingot::kernels::int16 {

template <typename T>
class Patch;

template <>
class Patch<std::int16_t> {
 public:
  static constexpr bool kNeedsRange = false;

  std::int16_t input(std::int16_t x) const { return x; }
  void stage(const std::int16_t* from, std::uint32_t count, std::int16_t* to) const {
    mcu::copy(reinterpret_cast<std::byte*>(to), reinterpret_cast<const std::byte*>(from),
              count * sizeof *from);
  }
};

// A float32 patch shares one exponent, that of its largest value.
template <>
class Patch<float> {
 public:
  static constexpr bool kNeedsRange = true;

  void include(const float* values, std::uint32_t count) {
    std::uint32_t largest = largest_;
    for (const float x : std::span(values, count))
      largest = std::max(largest, std::bit_cast<std::uint32_t>(x) << 1);
    largest_ = largest;
  }

  std::int16_t input(float x) const {
#if defined(INGOT_SCALAR)
    const auto bits = std::bit_cast<std::int32_t>(x);
    const std::int32_t shift = std::min<std::int32_t>(8 + exponent() - (bits >> 23 & 0xFF), 31);
    const std::int32_t twice =
        ((((bits & 0x7F'FFFF) | 1 << 23) >> shift) ^ (bits >> 31)) - (bits >> 31);
#else
    const auto twice = static_cast<std::int32_t>(x * power_of_two(127 + 15 - exponent()));
#endif
    return static_cast<std::int16_t>(std::min<std::int32_t>(twice - twice / 2, INT16_MAX));
  }
  void stage(const float* from, std::uint32_t count, std::int16_t* to) const {
    if (!is_finite()) return;  // The results are NaN whatever is staged.
    const Patch own = *this;
    for (const float x : std::span(from, count)) *to++ = own.input(x);
  }

  bool is_finite() const { return exponent() != 0xFF; }
  // Returns the real value of an input of 1.
  float unit() const {
    return is_finite() ? power_of_two(exponent() - 127 - 14)
                       : std::numeric_limits<float>::quiet_NaN();
  }

 private:
  std::int32_t exponent() const { return static_cast<std::int32_t>(largest_ >> 24); }
  static float power_of_two(std::int32_t power) {
    return std::bit_cast<float>((127 + power) << 23);
  }

  // Twice the bits of the largest magnitude. It starts high enough to keep every factor normal.
  std::uint32_t largest_ = 32U << 24;
};

// Turns a step's sums into its results.
template <typename T>
class Results;

template <>
class Results<std::int16_t> {
 public:
  Results(const Call& call, const fb::Int16Conv& p)
      : scaling_{call.in<std::byte>(2),
                 call.in<std::int32_t>(3),
                 call.in<std::int32_t>(4),
                 p.requantization()->per_channel() ? 1U : 0U,
                 Limits::of(*p.requantization()),
                 call.out<std::int16_t>(),
                 std::size_t{p.groups()} * p.outputs()},
        rounding_(p.requantization()->rounding()),
        is_narrow_(p.has_narrow_sums()),
        is_on_mcu_(is_mcu(call.isa)) {}

  // Returns whether only the low 32 bits of a sum matter.
  bool cuts_sums() const { return is_narrow_; }

  template <typename Sum>
  void write(const Patch<std::int16_t>* /*patches*/, const Block<Sum>& block) const {
    using enum fb::WideRounding;
    if constexpr (mcu::kHasVariant && sizeof(Sum) == 4) {
      if (is_on_mcu_ && is_narrow_ && rounding_ != Twice)
        return (rounding_ == HalfUp ? scale_on_mcu<false> : scale_on_mcu<true>)(scaling_, block);
    }
    rounding_ == HalfUp  ? write_by<HalfUp>(block)
    : rounding_ == Twice ? write_by<Twice>(block)
                         : write_by<HalfEven>(block);
  }

 private:
  template <fb::WideRounding kRounding, typename Sum>
  [[gnu::noinline]] void write_by(const Block<Sum>& block) const {
    const Scaling s = scaling_;  // A local copy, which the output stores cannot alias.
    const bool is_narrow = is_narrow_;
    for (std::size_t n = block.channels.begin; n != block.channels.end; ++n) {
      const std::int64_t bias = s.bias == nullptr ? 0
                                : is_narrow       ? static_cast<const std::int32_t*>(s.bias)[n]
                                                  : static_cast<const std::int64_t*>(s.bias)[n];
      const std::int32_t multiplier = s.multipliers[n * s.step];
      std::int32_t shift = s.shifts[n * s.step];
      if (is_narrow && kRounding != fb::WideRounding::Twice)
        shift = std::max(shift, kLeastNarrowShift);
      for (std::size_t row = 0; row != block.rows; ++row) {
        std::int64_t sum = add_wrapping(block.at(row, n), bias);
        if (is_narrow) sum = static_cast<std::int32_t>(sum);
        s.output[(block.first_pixel + row) * s.stride + n] =
            static_cast<std::int16_t>(s.limits(scale(kRounding, sum, multiplier, shift)));
      }
    }
  }

  Scaling scaling_;
  fb::WideRounding rounding_;
  bool is_narrow_;
  bool is_on_mcu_;
};

template <>
class Results<float> {
 public:
  Results(const Call& call, const fb::Int16Conv& p)
      : bias_(call.in<float>(2)),
        scales_(call.in<float>(3)),
        residual_(call.in<float>(matmul::kResidual)),
        output_(call.out<float>()),
        stride_(std::size_t{p.groups()} * p.outputs()),
        min_(p.min()),
        max_(p.max()) {}

  static constexpr bool cuts_sums() { return false; }

  template <typename Sum>
  [[gnu::noinline]] void write(const Patch<float>* patches, const Block<Sum>& block) const {
    const Results own = *this;  // A local copy, which the output stores cannot alias.
    for (std::size_t row = 0; row != block.rows; ++row) {
      const float unit = patches[row].unit();
      const Sum* sums = block.sums + row * block.kColumns;
      std::size_t at = (block.first_pixel + row) * own.stride_ + block.channels.begin;
      for (std::size_t n = block.channels.begin; n != block.channels.end; ++n, ++at, ++sums) {
        // A 32-bit core converts 64 bits in software.
        const auto low = static_cast<std::int32_t>(*sums);
        float y = (low == *sums ? static_cast<float>(low) : static_cast<float>(*sums)) *
                  own.scales_[n] * unit;
        if (own.bias_ != nullptr) y += own.bias_[n];
        if (own.residual_ != nullptr) y += own.residual_[at];
        own.output_[at] = simd::at_most(simd::at_least(y, own.min_), own.max_);
      }
    }
  }

 private:
  const float* bias_;
  const float* scales_;
  const float* residual_;
  float* output_;
  std::size_t stride_;
  float min_;
  float max_;
};

}  // namespace ingot::kernels::int16
