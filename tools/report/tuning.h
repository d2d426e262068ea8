// Finds the untuned steps of a plan: those that will run the portable kernel on the plan's target,
// although their kernel family has optimised variants for that target.
#pragma once

#include <ingot/plan.h>

#include <string>

namespace ingot::tools {

// Returns why `step` cannot use a tuned variant, such as "its results are int32". The result is
// empty if the step runs a tuned variant or a shader, or if its family has none for the target.
std::string_view why_untuned(const Plan& plan, std::size_t step);

// Returns text that lists the untuned steps by layer, with each layer's share of the work and the
// reason. It lists at most `most_layers` layers, in descending order of work, and is empty if no
// step is untuned.
std::string describe_untuned(const Plan& plan, std::size_t most_layers = SIZE_MAX);

}  // namespace ingot::tools
