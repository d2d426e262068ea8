// The static arrays of an export.
#pragma once

#include <ingot/plan.h>

#include <string>
#include <vector>

namespace ingot::tools {

// An array that holds the part of the arena from `offset` on.
struct WorkingArray {
  std::string name;
  std::size_t offset = 0;
  std::size_t bytes = 0;
};
std::vector<WorkingArray> working_arrays(const Plan& plan);

// Returns the definitions of those arrays and of `state`. A direct export binds no buffers, so it
// also has `external` for such ports. An array of no bytes is left out.
std::string define_memory(const Plan& plan, const std::string& name, bool is_direct);

// Returns `definition`, with the attribute that puts it in the linker section that the macro
// NAME_PART_SECTION names, or else in a section of its own.
std::string in_section(const std::string& name, const std::string& part,
                       const std::string& definition);

}  // namespace ingot::tools
