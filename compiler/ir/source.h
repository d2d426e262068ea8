// Links a value in the graph to the tensor of the original model that it holds, so that reports and
// dumps can show the model's own names and layouts.
#pragma once

#include <string>
#include <vector>

#include "host/tensor.h"

namespace ingot {

// A tensor of the original model, and how to recover it from the bytes of a graph value that holds
// the same elements.
struct Source {
  std::string name;
  Shape shape;
  // If `order` is not empty, the value's bytes form a tensor of shape `stored`, and transposing
  // that tensor by `order` gives the model's layout.
  Shape stored;
  std::vector<std::size_t> order;
  // Whether the model's tensor is uint8 while the value stores each element as int8, minus 128.
  bool is_shifted = false;
};

}  // namespace ingot
