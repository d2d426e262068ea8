// The entries of integer_lstm.fbs.
#pragma once

#include <ingot/kernel.h>

namespace ingot::kernels::recurrent {

// `Result` is int16 for the cell state, and int8 for the hidden state.
template <typename Result>
struct IntegerLstm {
  static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

}  // namespace ingot::kernels::recurrent
