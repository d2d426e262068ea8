// libFuzzer's entry. The variable INGOT_FUZZ names the target.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "tests/fuzz/targets.h"

namespace {

const ingot::fuzz::Target& chosen_target() {
  using ingot::fuzz::kTargets;
  const char* name = std::getenv("INGOT_FUZZ");
  const auto* found =
      std::ranges::find(kTargets, name != nullptr ? name : "", &ingot::fuzz::Target::name);
  if (found == std::end(kTargets)) {
    std::fputs("error: INGOT_FUZZ must name a target of tests/fuzz/targets.h\n", stderr);
    std::exit(2);
  }
  return *found;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const ingot::fuzz::Target& target = chosen_target();
  target.run(std::as_bytes(std::span(data, size)));
  return 0;
}
