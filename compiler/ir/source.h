#pragma once

#include <string>
#include <vector>

#include "host/tensor.h"

namespace ingot {

// A tensor of the model, and how to get it from the bytes of a value that holds its elements.
struct Source {
  std::string name;
  Shape shape;
  // Unless `order` is empty, the bytes are a tensor of the shape `stored`, to be transposed so.
  Shape stored;
  std::vector<std::size_t> order;
  // The model has uint8, and the bytes are the int8 that is 128 less.
  bool is_shifted = false;
};

}  // namespace ingot
