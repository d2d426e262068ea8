// Joins the runtime's sources into one text, which compiles with no include path or macro.
#pragma once

#include "host/target.h"
#include "tools/export/c_text.h"

namespace ingot::tools {

struct RuntimeChoice {
  std::string name;  // The export's name, which makes its namespace unique.
  KernelNames kernels;
  // Whether the text is for straight calls, and so has no verifier, runner or C API.
  bool is_direct = false;
};

// Returns the runtime with the chosen kernels, and their variants for `target`. It must follow
// <ingot/ingot.h>.
std::string runtime_source(const RuntimeChoice& choice, const Target& target);

}  // namespace ingot::tools
