// Defines an export's arrays, each of which a macro can place in a linker section.
#include "tools/export/memory.h"

#include <fmt/format.h>

#include "tools/export/c_text.h"

namespace ingot::tools {

std::vector<WorkingArray> working_arrays(const Plan& plan) {
  return {{"arena", 0, plan.arena_bytes()}};
}

std::string define_memory(const Plan& plan, const std::string& name) {
  std::vector<WorkingArray> arrays = working_arrays(plan);
  arrays.push_back({"state", 0, plan.state_bytes()});
  std::string text;
  for (const WorkingArray& array : arrays) {
    if (array.bytes == 0) continue;
    // With -fdata-sections, the label names the array's section.
    text += in_section(
        name, array.name,
        fmt::format(R"(static std::byte {0}[{1}] __asm__("{2}_{0}") INGOT_ALIGNED)", array.name,
                    array.bytes, name));
  }
  return text;
}

std::string in_section(const std::string& name, const std::string& part,
                       const std::string& definition) {
  return fmt::format("#ifdef {0}\n__attribute__((section({0})))\n#endif\n{1};\n",
                     in_capitals(fmt::format("{}_{}_SECTION", name, part)), definition);
}

}  // namespace ingot::tools
