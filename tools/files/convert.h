#pragma once

#include <ingot/plan.h>

#include <string>
#include <utility>
#include <vector>

#include "host/tensor.h"

namespace ingot::tools {

// What the user should be told of a conversion, a sentence each.
using Notes = std::vector<std::string>;

// The lowest and the highest value of an integer type.
std::pair<double, double> limits_of(Type type);

// The tensor as the input takes it. Floats are narrowed or quantised, integers change their width
// if all fit, and a missing batch axis of one is added. Anything else is refused. A message begins
// with `subject`, such as the name of a file.
Tensor convert_for(const TensorInfo& input, std::size_t index, Tensor tensor,
                   std::string_view subject, Notes& notes);

// Throws unless the tensor has just the port's type and shape. `role` is as "output 1".
void check_matches(const TensorInfo& port, std::string_view role, const Tensor& tensor,
                   std::string_view subject);

}  // namespace ingot::tools
