// The example that comes with an export.
#pragma once

#include <ingot/plan.h>

#include <string>

namespace ingot::tools {

// Returns C statements that begin the model, test it and run it once. They leave the outcome in a
// variable `status`, which they declare.
std::string example_statements(const Plan& plan, const std::string& name, bool is_direct);

}  // namespace ingot::tools
