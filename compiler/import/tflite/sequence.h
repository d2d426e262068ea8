// Code that TFLite's recurrent operators share. Internally, a sequence is always time-major, with
// the shape [time, batch, features].
#pragma once

#include "compiler/import/tflite/operators.h"
#include "compiler/ops/ops.h"

namespace ingot::tflite {

// Swaps the batch and time axes of `x` unless `is_time_major` is set. This converts from the
// operator's layout to the time-major one, and also back again.
Value in_time_order(Value x, bool is_time_major);

enum class Direction : std::uint8_t { kForward, kBackward };

// Goes over the time steps of `sequences` in `direction`, as `recur_over` does. A null sequence is
// left out. `step` reads and updates the values that `states` point to. Returns its results,
// stacked in the order of the input.
Value run_over_time(Values sequences, Direction direction,
                    const std::function<Value(const Values&)>& project,
                    const std::vector<Value*>& states, const std::function<Value(Value)>& step);

// Returns the call's input `index`, a weight or bias that must have the given `shape`. In a float
// layer, quantised weights are dequantised.
Value parameter(const Call& call, std::size_t index, const Shape& shape);
// Returns the number of rows of the call's input `index`. Throws unless it is a non-empty matrix.
std::int64_t rows_of(const Call& call, std::size_t index);
// Returns the state in the call's input `index`, reshaped to `shape` because old converters wrote
// states as flat vectors.
Value state_of(const Call& call, std::size_t index, const Shape& shape);

// Converts a fused `activation` to the function that a recurrent cell applies. Tanh gives an empty
// function, which the cells in compiler/ops/gates.h treat as their default.
Activate activation_of(FusedActivation activation);

// The time-major input sequences for the two directions of a bidirectional operator.
struct TwoWays {
  // `second` is the operator's optional auxiliary input, and may be null. If `is_weighted` is set,
  // `second` has its own weights and feeds both directions. Otherwise it replaces `input` in the
  // backward direction.
  TwoWays(Value input, Value second, bool is_weighted, bool is_time_major);

  Value forward;
  Value backward;
  Value auxiliary = nullptr;
};
// Returns the outputs of a bidirectional operator. If `merges` is set, `forward` and `backward` are
// concatenated along the feature axis into one output, and otherwise they are two outputs.
Outputs both_ways(Value forward, Value backward, bool merges, bool is_time_major);

}  // namespace ingot::tflite
