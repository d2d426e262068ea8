#include "kernels/softmax/int8.h"

#include <bit>

#include "kernels/common/entry.h"
#include "kernels/common/requantize_params.h"
#include "kernels/softmax/loops.h"
#include "kernels/softmax/softmax_generated.h"

namespace ingot::kernels::softmax {
namespace {

std::int32_t largest_of(const Int8Line& line) {
  return *std::max_element(line.input, line.input + line.count);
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

// 2^31 / x for an x from 1 to 2, given x 2^31. These are the very roundings of TensorFlow Lite:
// three Newton steps with 29 fraction bits, from the line 48/17 - 32/17 (x / 2).
std::int32_t reciprocal(std::uint32_t x) {
  const auto half = static_cast<std::int32_t>(x / 2);
  std::int32_t estimate = 1'515'870'810 + multiply_fraction(half, -1'010'580'540);
  for (int i = 0; i < 3; ++i) {
    const std::int32_t error = (1 << 29) - multiply_fraction(half, estimate);
    estimate += multiply_fraction(estimate, error) * 4;
  }
  return estimate >= 1 << 30 ? INT32_MAX : estimate * 2;
}

struct Factor {
  std::int32_t multiplier;
  std::int32_t shift;
};

// What makes a power, with its 31 fraction bits, into 256ths of `sum`.
Factor fixed_factor(std::uint64_t sum) {
  const auto bounded = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(sum, 1, UINT32_MAX));
  const int zeros = std::countl_zero(bounded);
  const int shift = zeros - kSumIntegerBits - (31 - 8);
  if (shift < -31) return {0, 0};
  return {reciprocal(bounded << zeros), shift};
}

Factor float_factor(std::uint64_t sum, float scale) {
  const float total = static_cast<float>(sum) * (1 << kSumIntegerBits);
  return {std::bit_cast<std::int32_t>(scale / total), 0};
}

Tiling tiling_of(const fb::QuantizedSoftmax& p) { return Tiling::by_work(p.lines(), p.count()); }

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
  const Int8Loops* variant = int8_loops_for(call.isa);
  const Int8Loops& loops = variant != nullptr ? *variant : kPortable;
  const Range lines = tiling_of(p).items_of(tiles);
  for (std::size_t i = lines.begin; i < lines.end; ++i) {
    Int8Line line{call.in<std::int8_t>(0) + i * p.count(), call.out<std::int8_t>() + i * p.count(),
                  p.count(), call.in<std::int32_t>(1)};
    line.largest = loops.largest_of(line);
    const std::uint64_t sum = loops.sum_powers(line);
    const Factor factor = p.requantization()->rounding() == fb::Rounding::Twice
                              ? fixed_factor(sum)
                              : float_factor(sum, p.scale());
    Requantizer requantize = requantizer_of(*p.requantization(), &factor.multiplier, &factor.shift);
    requantize.per_channel = false;
    loops.scale_powers(line, requantize);
  }
  return {};
}

}  // namespace ingot::kernels::softmax
