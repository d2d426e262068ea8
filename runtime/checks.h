// The parts of the self-test that work on tensors alone. The self-test of a runner and that of a
// direct export share them. Existing plans depend on every detail of these definitions.
#pragma once

#include <ingot/status.h>

#include <algorithm>

#include "format/schema.h"
#include "runtime/fingerprint.h"

namespace ingot {

// What the self-test fills memory with before a run, so that a stale result cannot hide a step that
// failed to run.
inline constexpr std::byte kJunk{0x5A};

bool matches(const fb::Fingerprint& expected, std::span<const std::byte> bytes);

// Writes the test data that `fill` describes to `tensor`. `values` is the self-test's table of
// literal data, or for `fb::Pattern::Constants` the plan's constants. Returns false if `fill` is
// malformed.
bool fill_tensor(std::span<std::byte> tensor, const fb::Fill& fill,
                 std::span<const std::byte> values, Random& random);

// Returns whether the test's run number `run`, counted from 0, takes the literal data of `input`.
inline bool takes_literal(const fb::TestInput& input, std::uint32_t run) {
  return input.data() != nullptr && (run == 0 || (input.low() == 0 && input.spread() == 0));
}

// A probe sums its float results in blocks of this size, because the rounding error of a sum grows
// with the square root of the number of terms. With fixed blocks, one wrong element is as easy to
// detect in a large tensor as in a small one.
inline constexpr std::size_t kProbeBlockBytes = 4096 * sizeof(float);

// Combines a probe's running hash, `before`, with `next`, the hash of its next turn or block.
constexpr std::uint32_t chain_hash(std::uint32_t before, std::uint32_t next) {
  return 3 * before + next;
}

// Splits `floats`, the output of one turn of a probe, into blocks. For each block, folds the hash
// of its non-finite values into `hash`, and passes the weighted sum of its finite values to
// `visit`.
template <typename Visit>
void digest_blocks(std::span<const std::byte> floats, int exponent, std::uint32_t& hash,
                   Visit visit) {
  while (!floats.empty()) {
    const std::size_t size = std::min(floats.size(), kProbeBlockBytes);
    const FloatDigest digest = digest_floats(floats.first(size), {}, exponent);
    hash = chain_hash(hash, digest.hash);
    visit(static_cast<std::uint32_t>(digest.sum / FloatDigest::kMaxWeight));
    floats = floats.subspan(size);
  }
}

// Compares the results of a probe's turns with what the compiler recorded.
class ProbeCheck {
 public:
  // `print` is the fingerprint of the probe's step. The sums that the probe uses are taken off the
  // front of `sums`.
  ProbeCheck(const fb::Probe& probe, const fb::Fingerprint& print,
             std::span<const std::uint32_t>& sums)
      : probe_(probe), print_(print), sums_(sums) {}

  void add_turn(std::span<const std::byte> result) {
    if (probe_.tolerance() == 0) {
      hash_ = chain_hash(hash_, digest_bytes(result, {print_.run_bytes(), print_.stride_bytes()}));
      return;
    }
    digest_blocks(result, probe_.exponent(), hash_, [&](std::uint32_t sum) {
      are_sums_near_ = are_sums_near_ && !sums_.empty() &&
                       std::min(sum - sums_[0], sums_[0] - sum) <= probe_.tolerance();
      if (are_sums_near_) sums_ = sums_.subspan(1);
    });
  }

  Status verdict() const {
    if (are_sums_near_ && hash_ == probe_.hash()) return {};
    return {.code = Code::kStepDiverged, .step = probe_.step()};
  }

 private:
  const fb::Probe& probe_;
  const fb::Fingerprint& print_;
  std::span<const std::uint32_t>& sums_;
  std::uint32_t hash_ = 0;
  bool are_sums_near_ = true;
};

}  // namespace ingot
