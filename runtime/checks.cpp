// Fills tensors for the self-test, and compares tensors with their fingerprints.
#include "runtime/checks.h"

#include "base/copy_bytes.h"
#include "runtime/test_input.h"

namespace ingot {

bool matches(const fb::Fingerprint& expected, std::span<const std::byte> bytes) {
  const StridedBytes runs{expected.run_bytes(), expected.stride_bytes()};
  if (expected.check() == fb::Check::Unchecked) return true;
  if (expected.check() == fb::Check::Bytes) return digest_bytes(bytes, runs) == expected.hash();
  const FloatDigest digest = digest_floats(bytes, runs, expected.exponent());
  const std::uint64_t distance = std::min(digest.sum - expected.sum(), expected.sum() - digest.sum);
  return digest.hash == expected.hash() && distance <= expected.tolerance();
}

bool fill_tensor(std::span<std::byte> tensor, const fb::Fill& fill,
                 std::span<const std::byte> values, Random& random) {
  if (fill.type() >= kTypeCount) return false;
  const auto type = static_cast<Type>(fill.type());
  const std::size_t element = element_bytes(type);
  if (fill.pattern() == fb::Pattern::Range || fill.pattern() == fb::Pattern::Patches) {
    fill_random(tensor, type, {fill.low(), fill.spread(), fill.exponent()}, random);
    if (fill.pattern() == fb::Pattern::Patches) clear_patches(tensor, element, random);
    return true;
  }
  const bool picks = fill.pattern() == fb::Pattern::Picks;
  const auto start = static_cast<std::uint32_t>(fill.low());
  const std::uint64_t size = picks ? (std::uint64_t{fill.spread()} + 1) * element : tensor.size();
  if (start + size > values.size()) return false;
  values = values.subspan(start, static_cast<std::size_t>(size));
  if (picks) {
    fill_with_picks(tensor, element, values, random);
  } else {
    copy_bytes(values, tensor.data());
  }
  return true;
}

}  // namespace ingot
