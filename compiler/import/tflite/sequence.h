// What the recurrent operators share. Inside them, a sequence is [time, batch, features].
#pragma once

#include "compiler/import/tflite/operators.h"
#include "compiler/ops/ops.h"

namespace ingot::tflite {

// From the operator's order of axes to that one, and back.
Value in_time_order(Value x, bool is_time_major);

enum class Direction : std::uint8_t { kForward, kBackward };

// The sequence of what `step` gives for each time's [batch, features].
Value unroll(Value sequence, Direction direction, const std::function<Value(Value)>& step);

// One input, which must have this shape. A float layer's weights are dequantised.
Value parameter(const Call& call, std::size_t index, const Shape& shape);
// The extent of an input that must be a matrix.
std::int64_t rows_of(const Call& call, std::size_t index);
// A state, which old converters wrote flat.
Value state_of(const Call& call, std::size_t index, const Shape& shape);

// Empty for tanh, as the cells of "build_recurrent.h" want it.
Activate activation_of(FusedActivation activation);

// The sequences that the directions of a bidirectional operator read.
struct TwoWays {
  // The second input goes through weights of its own if `is_weighted`, and otherwise takes the
  // first one's place in the backward direction. It may be null.
  TwoWays(Value input, Value second, bool is_weighted, bool is_time_major);

  Value forward;
  Value backward;
  Value auxiliary = nullptr;
};
// Its results, side by side in one or as two.
Outputs both_ways(Value forward, Value backward, bool merges, bool is_time_major);

}  // namespace ingot::tflite
