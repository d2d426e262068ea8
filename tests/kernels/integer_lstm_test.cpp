// Tests the integer LSTM kernels against the same cell computed in floating point.
#include <algorithm>
#include <cmath>

#include "kernels/recurrent/integer_lstm_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

double real_of(const fb::GateFactor& factor) {
  return std::ldexp(factor.multiplier(), factor.shift() - 31);
}

double saturated(double x) { return std::clamp(x, -32768.0, 32767.0); }

class RandomCell {
 public:
  enum Gate : std::uint8_t { kCandidate, kOutput, kForget, kInput };

  explicit RandomCell(Dice& dice)
      : p{.batch = dice.size(1, 9),
          // The widths are powers of two, because for other widths the kernel's layer norm only
          // approximates the variance.
          .width = dice.one_of<std::uint32_t>({8, 16, 64}),
          .has_peepholes = dice.flip(),
          .has_norm = dice.flip(),
          .cell_integer_bits = static_cast<std::uint8_t>(dice.size(0, 6)),
          .cell_limit = dice.one_of<std::uint16_t>({32768, 9000}),
          .hidden = factor(dice, -23),
          .hidden_zero_point = static_cast<std::int16_t>(dice.between(-128, 128))} {
    for (std::uint32_t count = dice.size(3, 4); count > 0; --count)
      p.gates.emplace_back(factor(dice, -2), factor(dice, -3), factor(dice, -16), factor(dice, -2),
                           1);
    const std::size_t sums = p.gates.size() * p.width;
    x_ = dice.integers<std::int32_t>(p.batch * sums, -200'000, 200'000);
    h_ = dice.integers<std::int32_t>(p.batch * sums, -200'000, 200'000);
    cell = dice.integers<std::int16_t>(p.batch * p.width, INT16_MIN, INT16_MAX);
    if (p.has_peepholes) peepholes_ = dice.integers<std::int16_t>(sums - p.width, -30'000, 30'000);
    if (p.has_norm) {
      weights_ = dice.integers<std::int16_t>(sums, -30'000, 30'000);
      biases_ = dice.integers<std::int32_t>(sums, -9'000'000, 9'000'000);
    }
  }

  template <typename T>
  std::vector<T> run(const Kernel& kernel) const {
    return as<T>(run_everywhere({kernel,
                                 serialize_params(p),
                                 {to_bytes(x_), to_bytes(h_), to_bytes(cell), to_bytes(peepholes_),
                                  to_bytes(weights_), to_bytes(biases_)}})
                     .output);
  }

  // Returns the pre-activation of `gate` for `unit`: the real number that goes into the gate's
  // sigmoid or tanh.
  double argument(Gate gate, std::size_t unit) const {
    const std::size_t column = unit % p.width;
    if (!p.has_norm) return sum(gate, unit) / 4096;
    double mean = 0;
    double square = 0;
    for (std::size_t i = unit - column; i < unit - column + p.width; ++i) {
      mean += sum(gate, i) / p.width;
      square += sum(gate, i) * sum(gate, i) / p.width;
    }
    const double normal = (sum(gate, unit) - mean) / std::sqrt(square - mean * mean);
    const std::size_t at = gate * p.width + column;
    return saturated((normal * weights_[at] + biases_[at] / 1024.0) *
                     real_of(p.gates[gate].norm())) /
           4096;
  }

  fb::IntegerLstmT p;
  std::vector<std::int16_t> cell;

 private:
  static fb::GateFactor factor(Dice& dice, int shift) {
    return {static_cast<std::int32_t>(dice.between(1 << 30, INT32_MAX)), shift};
  }

  double sum(Gate gate, std::size_t unit) const {
    const std::size_t column = unit % p.width;
    const std::size_t at = (unit - column) * p.gates.size() + gate * p.width + column;
    const fb::IntegerGate& f = p.gates[gate];
    const double both =
        saturated(saturated(x_[at] * real_of(f.input())) + h_[at] * real_of(f.recurrent()));
    if (!p.has_peepholes || gate == kCandidate) return both;
    return saturated(both + real_of(f.peephole()) * peepholes_[(gate - 1) * p.width + column] *
                                cell[unit]);
  }

  std::vector<std::int32_t> x_, h_, biases_;
  std::vector<std::int16_t> peepholes_, weights_;
};

TEST_CASE("the integer LSTM's gates follow their definition") {
  using enum RandomCell::Gate;
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const RandomCell c(dice);
    const auto next = c.run<std::int16_t>(kernels::recurrent_lstm_cell_i16);
    const auto hidden = c.run<std::int8_t>(kernels::recurrent_lstm_hidden_i8);
    const double one = std::ldexp(1, 15 - c.p.cell_integer_bits);
    const double limit = c.p.cell_limit;
    double worst_cell = 0;
    double worst_hidden = 0;
    for (std::size_t i = 0; i < c.cell.size(); ++i) {
      const double kept = logistic(c.argument(kForget, i));
      const double taken = c.p.gates.size() == 4 ? logistic(c.argument(kInput, i)) : 1 - kept;
      const double sum = kept * c.cell[i] + taken * std::tanh(c.argument(kCandidate, i)) * one;
      worst_cell = std::max(worst_cell, std::abs(next[i] - std::clamp(sum, -limit, limit)));
      const double passed = logistic(c.argument(kOutput, i)) * std::tanh(c.cell[i] / one);
      const double steps = passed * 0x1p30 * real_of(c.p.hidden) + c.p.hidden_zero_point;
      worst_hidden = std::max(worst_hidden, std::abs(hidden[i] - std::clamp(steps, -128.0, 127.0)));
    }
    // The bound is looser with layer normalisation, which keeps only 10 fractional bits.
    CHECK(worst_cell < (c.p.has_norm ? 64 : 24));
    CHECK(worst_hidden < 0.6);
  }
}

TEST_CASE("the integer LSTM refuses other numbers of gates and of integer bits") {
  const auto opens = [](std::size_t gates, std::uint8_t bits) {
    const fb::IntegerLstmT p{.gates = std::vector<fb::IntegerGate>(gates),
                             .cell_integer_bits = bits};
    Footprint footprint;
    return kernels::recurrent_lstm_cell_i16.measure(serialize_params(p), footprint);
  };
  CHECK(opens(3, 6));
  CHECK(!opens(2, 6));
  CHECK(!opens(5, 6));
  CHECK(!opens(4, 7));
}

}  // namespace
}  // namespace ingot::testing
