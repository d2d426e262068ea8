// The entry points that libFuzzer calls. The environment variable INGOT_FUZZ chooses one of the
// targets in targets.h.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tests/fuzz/mutators.h"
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

// Overwrites one random 32-bit word with an edge-case number. The word is aligned, because the
// numbers in a FlatBuffer are.
std::size_t mutate_word(std::span<std::uint8_t> room, std::size_t size, std::minstd_rand& random) {
  if (size < 4) return 0;
  const auto word = static_cast<std::uint32_t>(ingot::fuzz::awkward_number(random));
  std::memcpy(&room[random() % (size / 4) * 4], &word, sizeof word);
  return size;
}

ingot::fuzz::Mutator* mutator_for(std::string_view target) {
#if defined(INGOT_FUZZ_HOST)
  if (target == "onnx") return ingot::fuzz::mutate_field;
#endif
  return target == "plan" || target == "tflite" ? mutate_word : nullptr;
}

}  // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  static ingot::fuzz::Mutator* const kMutator = mutator_for(chosen_target().name);
  std::minstd_rand random(seed);
  const std::size_t changed =
      kMutator != nullptr && random() % 3 != 0 ? kMutator({data, most}, size, random) : 0;
  return changed != 0 ? changed : LLVMFuzzerMutate(data, size, most);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const ingot::fuzz::Target& target = chosen_target();
  target.run(std::as_bytes(std::span(data, size)));
  return 0;
}
