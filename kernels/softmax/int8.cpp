// The int8 softmax and log-softmax kernels, which look up their exponentials in a table.
#include "kernels/softmax/int8.h"

#include <bit>

#include "kernels/entry/entry.h"
#include "kernels/entry/requantize_params.h"
#include "kernels/math/fixed_math.h"
#include "kernels/mcu/isa.h"
#include "kernels/softmax/loops.h"
#include "kernels/softmax/softmax_generated.h"

namespace ingot::kernels::softmax {
namespace {

std::int32_t largest_of(const Int8Line& line) {
  std::int32_t largest = INT8_MIN;
  for (std::uint32_t i = 0; i < line.count; ++i)
    largest = std::max<std::int32_t>(largest, line.input[i]);
  return largest;
}

std::uint64_t sum_powers(const Int8Line& line) {
  std::uint64_t sum = 0;
  for (std::uint32_t i = 0; i < line.count; ++i) {
    sum += static_cast<std::uint32_t>(
        shift_right_rounded(line.powers[line.largest - line.input[i]], kSumIntegerBits));
  }
  return sum;
}

void scale_powers(const Int8Line& line, const Requantizer& requantize) {
  for (std::uint32_t i = 0; i < line.count; ++i)
    line.output[i] = requantize(line.powers[line.largest - line.input[i]], 0);
}

constexpr Int8Loops kPortable{largest_of, sum_powers, scale_powers};

const Int8Loops& loops_of(const Call& call) {
  if constexpr (mcu::kHasVariant && mcu::kIsa != Isa::kDsp) {
    if (call.isa == mcu::kIsa) return kMcuInt8Loops;
  }
  const Int8Loops* variant = int8_loops_for(call.isa);
  return variant != nullptr ? *variant : kPortable;
}

Int8Line line_of(const Call& call, std::size_t index, std::uint32_t count) {
  Int8Line line{call.in<std::int8_t>(0) + index * count, call.out<std::int8_t>() + index * count,
                count, call.in<std::int32_t>(1)};
  line.largest = loops_of(call).largest_of(line);
  return line;
}

// Returns the fixed-point factor that turns an exponential with 31 fraction bits into a probability
// in units of 1/256. `sum` is the sum of the line's exponentials, with 19 fraction bits.
fixed::Factor fixed_factor(std::uint64_t sum) {
  const auto bounded = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(sum, 1, UINT32_MAX));
  const int zeros = std::countl_zero(bounded);
  const int shift = zeros - kSumIntegerBits - (31 - 8);
  if (shift < -31) return {0, 0};
  return {fixed::reciprocal<31>(bounded << zeros), shift};
}

fixed::Factor float_factor(std::uint64_t sum, float scale) {
  // Convert `sum` to float from its top 32 bits, with a sticky low bit. This rounds as a direct
  // 64-bit conversion would, without linking a microcontroller's software floating-point routines.
  float unit = 1 << kSumIntegerBits;
  for (; sum > UINT32_MAX; unit *= 2) sum = sum >> 1 | (sum & 1);
  const float total = static_cast<float>(static_cast<std::uint32_t>(sum)) * unit;
  return {std::bit_cast<std::int32_t>(scale / total), 0};
}

// Returns the natural logarithm of `sum`, with 26 fraction bits. `sum` is raised to at least 1.0,
// which changes nothing for a valid table, since the largest element's exponential is already 1.0.
std::int32_t logarithm_of(std::uint64_t sum) {
  sum = std::max<std::uint64_t>(sum, 1 << (31 - kSumIntegerBits));
  const int excess = std::max(33 - std::countl_zero(sum), 0);
  return fixed::logarithm(static_cast<std::int32_t>(sum >> excess), kSumIntegerBits + excess);
}

template <typename Params>
Tiling tiling_of(const Params& p) {
  return Tiling::by_work(p.lines(), p.count());
}

}  // namespace

bool Int8Softmax::measure(std::span<const std::byte> params, Footprint& footprint) {
  const auto* p = verified<fb::QuantizedSoftmax>(params);
  if (p == nullptr) return false;
  footprint.inputs[0] = footprint.output = Extent::of<std::int8_t>(Count(p->lines()) * p->count());
  footprint.inputs[1] = Extent::of<std::int32_t>(256);
  footprint.work = footprint.output.elements;
  return is_valid(*p->requantization());
}

std::uint32_t Int8Softmax::count_tiles(const Call& call) {
  return tiling_of(params_of<fb::QuantizedSoftmax>(call)).tiles();
}

Status Int8Softmax::run(const Call& call, Range tiles) {
  const auto& p = params_of<fb::QuantizedSoftmax>(call);
  const Int8Loops& loops = loops_of(call);
  const Range lines = items_to_run(tiling_of(p), tiles);
  for (std::size_t i = lines.begin; i < lines.end; ++i) {
    const Int8Line line = line_of(call, i, p.count());
    const std::uint64_t sum = loops.sum_powers(line);
    const bool rounds_twice = p.requantization()->rounding() == fb::Rounding::Twice;
    if (!rounds_twice) mcu::enter(mcu::Path::kRoundingToEven);
    const fixed::Factor factor = rounds_twice ? fixed_factor(sum) : float_factor(sum, p.scale());
    Requantizer requantize = requantizer_of(*p.requantization(), &factor.multiplier, &factor.shift);
    requantize.per_channel = false;
    loops.scale_powers(line, requantize);
  }
  return {};
}

bool Int8LogSoftmax::measure(std::span<const std::byte> params, Footprint& footprint) {
  const auto* p = verified<fb::QuantizedLogSoftmax>(params);
  if (p == nullptr) return false;
  footprint.inputs[0] = footprint.output = Extent::of<std::int8_t>(Count(p->lines()) * p->count());
  footprint.inputs[1] = footprint.inputs[2] = Extent::of<std::int32_t>(256);
  footprint.work = footprint.output.elements;
  return true;
}

std::uint32_t Int8LogSoftmax::count_tiles(const Call& call) {
  return tiling_of(params_of<fb::QuantizedLogSoftmax>(call)).tiles();
}

Status Int8LogSoftmax::run(const Call& call, Range tiles) {
  const auto& p = params_of<fb::QuantizedLogSoftmax>(call);
  const auto* exponents = call.in<std::int32_t>(2);
  const Range lines = tiling_of(p).items_of(tiles);
  for (std::size_t i = lines.begin; i < lines.end; ++i) {
    const Int8Line line = line_of(call, i, p.count());
    const std::int64_t log_sum = logarithm_of(loops_of(call).sum_powers(line));
    for (std::uint32_t at = 0; at < line.count; ++at) {
      const std::int64_t below = log_sum - exponents[line.largest - line.input[at]];
      line.output[at] = static_cast<std::int8_t>(
          INT8_MAX - std::clamp<std::int64_t>((below + (1 << 21)) >> 22, 0, 255));
    }
  }
  return {};
}

}  // namespace ingot::kernels::softmax
