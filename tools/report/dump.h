// Captures the intermediate tensors of a run, for `ingot run --dump` and Python's `Runner.dump`.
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
  // The tensor's name in the model or, if it is not a tensor of the model, the step's name.
  std::string name;
  bool is_source;
  std::uint32_t step;  // The last step that writes part of the tensor.
  std::string file;    // A safe file name that is unique within the dump.
  Tensor tensor;
};

// Runs the plan one step at a time on the inputs already written to `device`, and returns each
// layer's result in the model's layout.
std::vector<Dumped> run_and_dump(Device& device, const Plan& plan);

// Returns the file names that `index`, the text of a dump's index.json, lists. Returns nothing if
// the text is not such an index.
std::optional<std::set<std::string>> files_of_dump(std::string_view index);

}  // namespace ingot::tools
