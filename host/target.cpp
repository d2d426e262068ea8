// Builds the list of targets from host/targets.inc, which the build generates from
// toolchains/targets.json, and looks targets up by name.
#include "host/target.h"

#include <algorithm>

#include "host/error.h"

namespace ingot {
namespace {

std::vector<Target> read_targets() {
  std::vector<Target> targets;
#include "host/targets.inc"
  for (Target& target : targets) {
    for (const auto* names : {&target.isas, &target.int8_product_isas}) {
      for (const std::string_view name : *names) {
        const std::optional<Isa> isa = parse_isa(name);
        ensure(isa.has_value(), "targets.json names the unknown instruction set {}", name);
        target.features |= features_of(isa.value_or(Isa::kPortable));
      }
    }
  }
  return targets;
}

}  // namespace

std::span<const Target> all_targets() {
  static const std::vector<Target> kTargets = read_targets();
  return kTargets;
}

const Target* find_known_target(std::string_view name) {
  const auto found = std::ranges::find(all_targets(), name, &Target::name);
  return found != all_targets().end() ? &*found : nullptr;
}

const Target& find_target(std::string_view name) {
  if (const Target* found = find_known_target(name == "host" ? INGOT_HOST_TARGET : name))
    return *found;
  std::string known = "host";
  for (const Target& target : all_targets()) known += fmt::format(", {}", target.name);
  fail("there is no target '{}'; choose one of {}", name, known);
}

}  // namespace ingot
