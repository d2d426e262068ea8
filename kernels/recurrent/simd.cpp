// The SIMD inner loops of the float32 LSTM and GRU gate arithmetic. Each lane is one unit.
#include "kernels/recurrent/loops.h"
#include "kernels/simd/begin.h"
// The headers below are compiled for this instruction set, so they must follow begin.h.
#include "kernels/recurrent/rules.h"

namespace ingot::kernels::recurrent::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

template <Cell kCell>
[[gnu::flatten]] void update(const Units& shared) {
  const Units units = shared;  // A local copy, which the output stores cannot alias.
  for (std::uint32_t at = 0; at < units.count; at += kLanes) {
    const std::uint32_t lanes = units.count - at;
    const auto x = [&](std::size_t gate) {
      return load(units.x + gate * units.gate_stride + at, lanes);
    };
    const auto h = [&](std::size_t gate) {
      return load(units.h + gate * units.gate_stride + at, lanes);
    };
    store(units.results + at, apply_cell<kCell>(x, h, load(units.state + at, lanes)), lanes);
  }
}

}  // namespace

constinit const Loops kLoops{
    {update<Cell::kLstmCell>, update<Cell::kLstmHidden>, update<Cell::kGru>}};

}  // namespace ingot::kernels::recurrent::INGOT_ISA

INGOT_SIMD_END
