// The three passes of int8 softmax on a microcontroller. With DSP the portable code is about as
// fast, and has no branches either.
#include "kernels/mcu/factor.h"
#include "kernels/softmax/loops.h"

#if defined(INGOT_HELIUM) || defined(INGOT_SCALAR)
namespace ingot::kernels::softmax {
namespace {

using namespace mcu;

// Calls `visit(lanes, powers)` for each vector of the line. An unused lane has a power of zero.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_power(const Int8Line& shared, Visit visit) {
  Int8Line line = shared;
  for_each_vector(line.count, [&](auto lanes) {
    const Ints below = lanes.keep(spread(line.largest) - take(lanes, line.input), spread(0));
    visit(lanes, lanes.keep(look_up(line.powers, below), spread(0)));
  });
}

[[gnu::flatten]] std::int32_t largest_on_mcu(const Int8Line& line) {
  Ints largest = spread(INT8_MIN);
  const std::int8_t* input = line.input;
  for_each_vector(line.count, [&](auto lanes) {
    largest = larger(largest, lanes.keep(take(lanes, input), largest));
  });
  return largest_lane(largest);
}

[[gnu::flatten]] std::uint64_t sum_powers_on_mcu(const Int8Line& line) {
  std::uint64_t sum = 0;
  for_each_power(line, [&](auto /*lanes*/, Ints powers) {
    const Ints rounded = shift_right_away(powers, -kSumIntegerBits);
#if defined(INGOT_HELIUM)
    sum = vaddlvaq_u32(sum, vreinterpretq_u32_s32(rounded));
#else
    sum += static_cast<std::uint32_t>(rounded);
#endif
  });
  return sum;
}

void scale_powers_on_mcu(const Int8Line& line, const Requantizer& r) {
  std::int8_t* output = line.output;
  const auto scale_by = [&](auto scale) __attribute__((always_inline)) {
    for_each_power(line, [&](auto lanes, Ints powers) { put(lanes, output, scale(powers)); });
  };

  const Clamp bound(r);
  if (r.shifts != nullptr)
    return scale_by([&, factor = Factor(r)](Ints x) { return bound(factor(x)); });
  scale_by([&, scale = as_floats(spread(*r.multipliers))](Ints x) {
    return bound(round_to_even(to_floats(x) * scale));
  });
}

}  // namespace

constinit const Int8Loops kMcuInt8Loops{largest_on_mcu, sum_powers_on_mcu, scale_powers_on_mcu};

}  // namespace ingot::kernels::softmax
#endif
