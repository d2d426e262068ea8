// Finds the steps of a plan that will run portable code on its target, although their family has
// tuned variants for that target.
#pragma once

#include <ingot/plan.h>

#include <string>

namespace ingot::tools {

// The reason, such as "its results are int32". It is empty if the step runs a tuned variant or a
// shader, and also if there is none that it could miss.
std::string_view why_untuned(const Plan& plan, std::size_t step);

// Lists those steps by layer, each with its share of the work and its reason. It is empty if there
// are none. It names at most `most_layers`, those with the most work first.
std::string describe_untuned(const Plan& plan, std::size_t most_layers = SIZE_MAX);

}  // namespace ingot::tools
