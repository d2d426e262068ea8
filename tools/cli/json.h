// The reports for scripts. Keys may be added, but never renamed or removed.
#pragma once

#include <ingot/plan.h>

#include <string>

namespace ingot::cli {

struct Timings;

std::string to_json(const Plan& plan);
std::string to_json(const Plan& plan, const Timings& timings);

}  // namespace ingot::cli
