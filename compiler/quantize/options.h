// What the quantiser takes from the user.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "host/tensor.h"

namespace ingot {

// One example. It is a single run, or for a model with state some consecutive runs from a reset.
struct Example {
  std::size_t runs = 1;
  // Returns the inputs of a run, as the float model takes them.
  std::function<std::vector<Tensor>(std::size_t run)> inputs;
  // The first runs only fill the state.
  std::size_t warm_up = 0;
};

// Examples are opened one at a time and several times over, so they need not fit in memory.
struct Examples {
  std::size_t count = 0;
  std::function<Example(std::size_t index)> open;
};

struct QuantizeOptions {
  // The type of the activations, int8 or int16. With int8, some may still get int16.
  Type type = Type::kInt8;
  Examples examples;
  bool keeps_float_ends = false;
  // A plan whose error at the outputs is above this is refused. See `Closeness::error`.
  double most_error = 0.3;
  std::function<void(std::string_view stage, std::size_t done, std::size_t total)> on_progress;
};

}  // namespace ingot
