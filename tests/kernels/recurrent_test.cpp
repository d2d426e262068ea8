// Tests the float32 kernels for LSTM and GRU cells against their definitions.
#include <cmath>

#include "kernels/recurrent/recurrent_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

struct Cell {
  const Kernel& kernel;
  std::size_t gates;
  // Computes one expected output element. `x[g]` and `h[g]` are gate g's elements of the input
  // product and the recurrent product, and `c` is the element of the state.
  double (*define)(const double* x, const double* h, double c);
};

TEST_CASE("float cells follow their definitions") {
  const Cell cells[] = {
      {kernels::recurrent_lstm_cell_f32, 4,
       [](const double* x, const double* h, double c) {
         return logistic(x[2] + h[2]) * c + logistic(x[0] + h[0]) * std::tanh(x[3] + h[3]);
       }},
      {kernels::recurrent_lstm_hidden_f32, 4,
       [](const double* x, const double* h, double c) {
         return logistic(x[1] + h[1]) * std::tanh(c);
       }},
      {kernels::recurrent_gru_f32, 3, [](const double* x, const double* h, double c) {
         const double z = logistic(x[0] + h[0]);
         return (1 - z) * std::tanh(x[2] + logistic(x[1] + h[1]) * h[2]) + z * c;
       }}};
  Dice dice(1);
  for (const Cell& cell : cells) {
    for (const std::uint32_t width : {1, 3, 4, 7, 8, 9, 17, 1500}) {
      const fb::RecurrentT p{.batch = dice.size(1, 5), .width = width};
      const auto c = dice.floats(std::size_t{p.batch} * width, 3);
      const auto x = dice.floats(c.size() * cell.gates, dice.one_of({3.0F, 200.0F}));
      const auto h = dice.floats(x.size());
      std::vector<float> expected;
      for (std::size_t i = 0; i < c.size(); ++i) {
        std::array<double, 4> xs{};
        std::array<double, 4> hs{};
        for (std::size_t gate = 0; gate < cell.gates; ++gate) {
          const std::size_t at = (i / width * cell.gates + gate) * width + i % width;
          xs.at(gate) = x[at];
          hs.at(gate) = h[at];
        }
        expected.push_back(static_cast<float>(cell.define(xs.data(), hs.data(), c[i])));
      }
      const KernelCase test{
          cell.kernel, serialize_params(p), {to_bytes(x), to_bytes(h), to_bytes(c)}, 2e-6F};
      check_same(test, run_everywhere(test), {{}, to_bytes(expected)}, "the definition");
    }
  }
}

}  // namespace
}  // namespace ingot::testing
