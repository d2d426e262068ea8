// Defines an export's arrays, each of which a macro can place in a linker section.
#include "tools/export/memory.h"

#include <fmt/format.h>

#include "tools/export/c_text.h"

namespace ingot::tools {

// A DMA into a pool must not share a line of a Cortex-M7's cache with other data.
constexpr std::size_t kCacheLineBytes = 32;

std::vector<WorkingArray> working_arrays(const Plan& plan) {
  if (plan.pool_count() == 0) return {{"arena", 0, plan.arena_bytes()}};
  std::vector<WorkingArray> arrays;
  for (std::size_t i = 0; i < plan.pool_count(); ++i) {
    const PoolInfo pool = plan.pool(i);
    arrays.push_back({"pool_" + identifier_from(pool.name), pool.offset, pool.bytes});
  }
  return arrays;
}

std::string define_memory(const Plan& plan, const std::string& name, bool is_direct) {
  std::vector<WorkingArray> arrays = working_arrays(plan);
  arrays.push_back({"state", 0, plan.state_bytes()});
  if (is_direct) arrays.push_back({"external", 0, plan.external_bytes()});
  std::string text;
  for (const WorkingArray& array : arrays) {
    if (array.bytes == 0) continue;
    // The label is the array's name in a linker's map.
    text += in_section(
        name, array.name,
        fmt::format(R"(static std::byte {0}[{1}] __asm__("{2}_{0}") __attribute__((aligned({3}))))",
                    array.name, array.bytes, name,
                    array.name.starts_with("pool_") ? kCacheLineBytes : kAlignment));
  }
  return text;
}

std::string in_section(const std::string& name, const std::string& part,
                       const std::string& definition) {
  return fmt::format(
      "#ifdef {0}\n__attribute__((section({0})))\n#elif defined(__ELF__)\n"
      "__attribute__((section(\"{1}\")))\n#endif\n{2};\n",
      in_capitals(fmt::format("{}_{}_SECTION", name, part)),
      part == "plan" ? fmt::format(".rodata.{}_plan_data", name)
                     : fmt::format(".bss.{}_{}", name, part),
      definition);
}

}  // namespace ingot::tools
