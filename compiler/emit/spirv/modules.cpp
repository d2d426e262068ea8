// The table from module names to SPIR-V, whose entries the build generates.
#include "compiler/emit/spirv/modules.h"

#include <map>

#include "spirv/all_modules.h"

namespace ingot::spirv {

std::span<const std::uint32_t> module_named(std::string_view name) {
  static const std::map<std::string_view, std::span<const std::uint32_t>> kModules{INGOT_MODULES};
  const auto found = kModules.find(name);
  return found != kModules.end() ? found->second : std::span<const std::uint32_t>();
}

}  // namespace ingot::spirv
