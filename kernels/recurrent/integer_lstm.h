// Declares the integer LSTM kernels, which integer_lstm.fbs specifies.
#pragma once

#include <ingot/kernel.h>

namespace ingot::kernels::recurrent {

// The kernel computes the new cell state if `Result` is int16, and the hidden state if it is int8.
template <typename Result>
struct IntegerLstm {
  static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

}  // namespace ingot::kernels::recurrent
