#pragma once

#include <ingot/plan.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/tensor.h"

namespace ingot::tools {

class Device;

struct Dumped {
  std::string name;  // The model's for the tensor, or else the step's.
  bool is_source;
  std::uint32_t step;  // The one that completes it.
  std::string file;    // A safe name of its own.
  Tensor tensor;
};

// Runs the plan a step at a time on the inputs that the device holds, and gives each layer's result
// in the model's layout.
std::vector<Dumped> run_and_dump(Device& device, const Plan& plan);

// The files that a dump's index.json lists, or nothing if the text is no such index.
std::optional<std::set<std::string>> files_of_dump(std::string_view index);

}  // namespace ingot::tools
