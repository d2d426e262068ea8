// Converts a user's tensor to the type and shape of a plan's input, and checks tensors against a
// plan's inputs and outputs.
#pragma once

#include <ingot/plan.h>

#include <string>
#include <utility>
#include <vector>

#include "host/tensor.h"

namespace ingot::tools {

// Messages that tell the user how their data was read or converted, one sentence each.
using Notes = std::vector<std::string>;

// Returns the lowest and the highest value of an integer type.
std::pair<double, double> limits_of(Type type);

// Returns `tensor` converted to the type and shape of `input`, which is input number `index` of the
// plan. Floats are converted to float32 or quantised, integers change their width if every value
// fits, and a missing batch axis of size one is added. Throws for any other mismatch. Errors and
// notes begin with `subject`, such as the name of a file.
Tensor convert_for(const TensorInfo& input, std::size_t index, Tensor tensor,
                   std::string_view subject, Notes& notes);

// Throws unless `tensor` has exactly the type and shape of `port`, an input or output of a plan. In
// the message, `role` names the port (such as "output 1") and `subject` names the tensor.
void check_matches(const TensorInfo& port, std::string_view role, const Tensor& tensor,
                   std::string_view subject);

}  // namespace ingot::tools
