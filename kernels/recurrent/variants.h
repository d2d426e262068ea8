// Lists the tuned variants of the integer LSTM, with the conditions under which each can run a
// step.
#pragma once

#include "kernels/entry/variant.h"
#include "kernels/recurrent/integer_lstm_generated.h"

namespace ingot::kernels::recurrent {

struct Problem {
  bool has_extras;

  static Problem of(const fb::IntegerLstm& p, std::size_t /*scratch_bytes*/) {
    return {p.has_peepholes() || p.has_norm()};
  }
};

constexpr Obstacle mcu_obstacle(Packing /*packing*/, const Problem& p) {
  return p.has_extras ? Obstacle::kLstmExtras : Obstacle::kNone;
}

inline constexpr Variants<Problem, 1> kIntegerVariants{{{feature::kMcu, {}, mcu_obstacle}}};

}  // namespace ingot::kernels::recurrent
