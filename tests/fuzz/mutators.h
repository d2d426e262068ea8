// Structure-aware mutators for the fuzzer. They keep a file parseable, and so reach deeper code
// than libFuzzer's own byte mutations do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>

namespace ingot::fuzz {

// Returns a random number that is either small (-3 to 8) or near the limit of some integer type.
inline std::int64_t awkward_number(std::minstd_rand& random) {
  const auto small = static_cast<std::int64_t>(random() % 12) - 3;
  if (random() % 2 == 0) return small;
  constexpr unsigned kBits[] = {7, 8, 15, 16, 24, 30, 31, 32, 62, 63};
  const std::uint64_t power = std::uint64_t{1} << kBits[random() % std::size(kBits)];
  return static_cast<std::int64_t>((random() % 4 == 0 ? -power : power) + random() % 3 - 1);
}

// A mutator changes the input held in the first `size` bytes of `room`, and may grow it to fill
// `room`. It returns the input's new size, or zero to leave the mutation to libFuzzer.
using Mutator = std::size_t(std::span<std::uint8_t> room, std::size_t size,
                            std::minstd_rand& random);
// Changes, removes or duplicates one random field of a serialised ONNX model.
Mutator mutate_field;

}  // namespace ingot::fuzz
