// The JSON reports, which scripts read. Keys may be added, but must never be renamed or removed.
#pragma once

#include <ingot/plan.h>

#include <string>

namespace ingot {
struct ModelSummary;
}

namespace ingot::tools {

struct Dumped;
struct Report;
struct Timings;

std::string to_json(const Report& report);
std::string to_json(const ModelSummary& summary);
std::string to_json(std::span<const Dumped> results);
std::string to_json(const Plan& plan, const Timings& timings);

}  // namespace ingot::tools
