// The float32 kernels for the gate arithmetic of one LSTM or GRU time step.
#include "kernels/entry/entry.h"
#include "kernels/recurrent/integer_lstm.h"
#include "kernels/recurrent/recurrent_generated.h"
#include "kernels/recurrent/rules.h"

namespace ingot::kernels::recurrent {
namespace {

using namespace portable;

template <Cell kCell>
struct Gates {
  static constexpr std::uint32_t kGates = kCell == Cell::kGru ? 3 : 4;

  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Recurrent>(params);
    if (p == nullptr) return false;
    const Count units = Count(p->batch()) * p->width();
    footprint.inputs[0] = footprint.inputs[1] = Extent::of<float>(units * kGates);
    footprint.inputs[2] = footprint.output = Extent::of<float>(units);
    footprint.inputs[2].may_be_output = true;
    footprint.work = units * kGates;
    return true;
  }

  static Tiling tiling(const fb::Recurrent& p) {
    return Tiling::by_work(p.batch() * p.width(), 16);
  }
  static std::uint32_t count_tiles(const Call& call) {
    return tiling(params_of<fb::Recurrent>(call)).tiles();
  }

  static void update(const Units& units) {
    for (std::size_t at = 0; at < units.count; ++at) {
      units.results[at] = apply_cell<kCell>(
          [&](std::size_t gate) { return units.x[gate * units.gate_stride + at]; },
          [&](std::size_t gate) { return units.h[gate * units.gate_stride + at]; },
          units.state[at]);
    }
  }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Recurrent>(call);
    const Loops* loops = loops_for(call.isa);
    const Range range = tiling(p).items_of(tiles);
    for (std::uint32_t at = range.begin; at < range.end;) {
      const std::uint32_t column = at % p.width();
      const std::size_t first = std::size_t{at - column} * kGates + column;
      const Units units{call.in<float>(0) + first,
                        call.in<float>(1) + first,
                        p.width(),
                        call.in<float>(2) + at,
                        call.out<float>() + at,
                        std::min(p.width() - column, range.end - at)};
      (loops != nullptr ? loops->cells[static_cast<std::size_t>(kCell)] : update)(units);
      at += units.count;
    }
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels::recurrent

#include "kernels/recurrent/entries.def"
