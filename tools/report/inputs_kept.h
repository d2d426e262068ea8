#pragma once

#include <ingot/plan.h>

namespace ingot::tools {

inline bool consumes_inputs(const Plan& plan) { return plan.consumes_inputs(); }

}  // namespace ingot::tools
