// The gate arithmetic of an integer LSTM on a microcontroller, for one with no peepholes and no
// layer normalisation. Each gate's activations are computed for a block of units at a time.
#include "kernels/recurrent/integer_lstm.h"
#include "kernels/recurrent/mcu_activations.h"

#if defined(INGOT_MCU)
namespace ingot::kernels::recurrent {
namespace {

using namespace mcu;

constexpr std::uint32_t kBlock = 32;
using Activations = std::array<std::int32_t, kBlock>;

Ints saturate(Ints x) {
#if defined(INGOT_DSP)
  asm("ssat %0, #16, %1" : "=r"(x) : "r"(x));
  return x;
#else
  return clamp(x, spread(INT16_MIN), spread(INT16_MAX));
#endif
}

// Calls `visit(i, lanes)` for each vector of `units`, where `i` counts from the first of them.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_unit(Range units, Visit visit) {
  std::size_t i = 0;
  for_each_vector(units.size(), [&](auto lanes) { visit(std::exchange(i, i + kLanes), lanes); });
}

// These replace the first `count` values, and the rest of their last vector.
[[gnu::noinline]] void apply_logistic(Activations& values, std::uint32_t count) {
  for (std::int32_t *x = values.data(), *end = x + count; x < end; x += kLanes)
    AllLanes::store(x, logistic_of(AllLanes::load(x), kGateIntegerBits));
}
[[gnu::noinline]] void apply_tangent(Activations& values, std::uint32_t count, int integer_bits) {
  for (std::int32_t *x = values.data(), *end = x + count; x < end; x += kLanes)
    AllLanes::store(x, tangent_of(AllLanes::load(x), integer_bits));
}

// The operands of one row of the batch.
struct GateRow {
  GateRow(const Call& call, const fb::IntegerLstm& p, std::size_t row)
      : factors(p.gates()->Get(0)),
        width(p.width()),
        count(p.gates()->size()),
        x(call.in<std::int32_t>(0) + row * count * width),
        h(call.in<std::int32_t>(1) + row * count * width),
        cell(call.in<std::int16_t>(2) + row * width) {}

  // Computes the activations of `gate` for `units`.
  [[gnu::noinline, gnu::flatten]] void sum(GateIndex gate, Range units, Activations& sums) const {
    const Factor input(factors[gate].input().multiplier(), factors[gate].input().shift());
    const Factor recurrent(factors[gate].recurrent().multiplier(),
                           factors[gate].recurrent().shift());
    const std::size_t first = std::size_t{gate} * width + units.begin;
    const std::int32_t* own_x = x + first;
    const std::int32_t* own_h = h + first;
    std::int32_t* sum = sums.data();
    const auto add_up = [&](auto scale_x, auto scale_h) __attribute__((always_inline)) {
      for_each_vector(units.size(), [&](auto lanes) {
        const Ints from_x = saturate(scale_x(take(lanes, own_x)));
        put(AllLanes(), sum, saturate(from_x + scale_h(take(lanes, own_h))));
      });
    };
    if (!input.is_plain() || !recurrent.is_plain()) return add_up(input, recurrent);
    add_up([input](Ints v) { return input.plainly(v); },
           [recurrent](Ints v) { return recurrent.plainly(v); });
  }

  const fb::IntegerGate* factors;
  std::uint32_t width;
  std::uint32_t count;
  const std::int32_t* x;
  const std::int32_t* h;
  const std::int16_t* cell;
};

}  // namespace

[[gnu::flatten]] void update_on_mcu(const Call& call, const fb::IntegerLstm& p, std::size_t row,
                                    std::int16_t* next) {
  const GateRow gates(call, p, row);
  const Ints limit = spread(p.cell_limit());
  const int bits = p.cell_integer_bits();
  for (Range units; units.end != gates.width;) {
    units = {units.end, std::min(units.end + kBlock, gates.width)};
    Activations candidate;
    Activations forget;
    Activations input;
    gates.sum(kCandidate, units, candidate);
    apply_tangent(candidate, units.size(), kGateIntegerBits);
    gates.sum(kForget, units, forget);
    apply_logistic(forget, units.size());
    if (gates.count == 4) {
      gates.sum(kInput, units, input);
      apply_logistic(input, units.size());
    } else {
      for (std::size_t i = 0; i < units.size(); i += kLanes)
        AllLanes::store(&input[i], INT16_MAX - AllLanes::load(&forget[i]));
    }
    for_each_unit(units, [&](std::size_t i, auto lanes) {
      const Ints kept = AllLanes::load(&forget[i]) * lanes.load(gates.cell + units.begin + i);
      const Ints taken = AllLanes::load(&input[i]) * AllLanes::load(&candidate[i]);
      const Ints sum = saturate(shift_right_away(kept, -15) + shift_right_away(taken, -15 - bits));
      lanes.store(next + units.begin + i, clamp(sum, -limit, limit));
    });
  }
}

[[gnu::flatten]] void update_on_mcu(const Call& call, const fb::IntegerLstm& p, std::size_t row,
                                    std::int8_t* hidden) {
  const GateRow gates(call, p, row);
  const Factor factor(p.hidden()->multiplier(), p.hidden()->shift());
  const std::int32_t zero_point = p.hidden_zero_point();
  const int bits = p.cell_integer_bits();
  for (Range units; units.end != gates.width;) {
    units = {units.end, std::min(units.end + kBlock, gates.width)};
    Activations output;
    Activations cell;
    gates.sum(kOutput, units, output);
    apply_logistic(output, units.size());
    for_each_unit(units, [&](std::size_t i, auto lanes) {
      AllLanes::store(&cell[i], lanes.load(gates.cell + units.begin + i));
    });
    apply_tangent(cell, units.size(), bits);
    for_each_unit(units, [&](std::size_t i, auto lanes) {
      const Ints scaled = factor(AllLanes::load(&output[i]) * AllLanes::load(&cell[i]));
      lanes.store(hidden + units.begin + i,
                  clamp(plus(scaled, zero_point), spread(INT8_MIN), spread(INT8_MAX)));
    });
  }
}

}  // namespace ingot::kernels::recurrent
#endif
