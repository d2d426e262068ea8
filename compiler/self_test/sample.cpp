// Summarises a step's input from a few elements, which are picked at random with a fixed seed.
#include "compiler/self_test/sample.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"

namespace ingot {

Sample take_sample(std::span<const std::byte> bytes, Type type, bool step_can_fail) {
  constexpr std::size_t kElements = 32;
  constexpr std::size_t kMostKeptBytes = 4096;
  const std::size_t size = element_bytes(type);
  const std::size_t count = bytes.size() / size;
  Tensor some{type};
  some.bytes.reserve(kElements * size);
  Random dice(1);
  for (std::size_t i = 0; i < std::min(count, kElements); ++i) {
    const std::size_t at =
        count <= kElements ? i : dice.up_to(static_cast<std::uint32_t>(count - 1));
    const auto element = bytes.subspan(at * size, size);
    some.bytes.insert(some.bytes.end(), element.begin(), element.end());
  }
  some.shape = {static_cast<std::int64_t>(some.bytes.size() / size)};
  std::vector<double> numbers = some.numbers();
  std::erase_if(numbers, [](double number) { return !(std::abs(number) <= 0x1p28); });
  std::ranges::sort(numbers);

  Sample sample;
  // Adding 0.0 turns -0.0 into +0.0. The two compare equal, so the result would otherwise depend on
  // which of them the sort put first.
  if (!numbers.empty())
    sample = {numbers.front() + 0.0, numbers[numbers.size() / 2] + 0.0, numbers.back() + 0.0};
  if (step_can_fail && !is_float(type) && bytes.size() <= kMostKeptBytes)
    sample.bytes = to_bytes(bytes);
  return sample;
}

}  // namespace ingot
