// Declares the integer LSTM kernels, which integer_lstm.fbs specifies.
#pragma once

#include <ingot/kernel.h>

#include "kernels/recurrent/integer_lstm_generated.h"

namespace ingot::kernels::recurrent {

// The kernel computes the new cell state if `Result` is int16, and the hidden state if it is int8.
template <typename Result>
struct IntegerLstm {
  static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

enum GateIndex : std::uint8_t { kCandidate, kOutput, kForget, kInput };
// The number of integer bits in a gate's int16 sum.
inline constexpr int kGateIntegerBits = 3;

// The variants for a microcontroller, which compute one row of the cell or of the hidden state.
void update_on_mcu(const Call& call, const fb::IntegerLstm& p, std::size_t row, std::int16_t* next);
void update_on_mcu(const Call& call, const fb::IntegerLstm& p, std::size_t row,
                   std::int8_t* hidden);

}  // namespace ingot::kernels::recurrent
