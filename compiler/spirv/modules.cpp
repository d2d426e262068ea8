#include "spirv/modules.h"

#include "compiler/spirv/families.h"

namespace ingot::spirv {

Module module_named(std::string_view name) {
  static const std::map<std::string_view, Module> kModules{INGOT_MODULES};
  const auto found = kModules.find(name);
  return found != kModules.end() ? found->second : Module();
}

}  // namespace ingot::spirv
