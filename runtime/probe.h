// Probes, which test single steps on bytes that are the same on every machine. No rounding upstream
// can then change a result, and the compiler can aim the bytes at a kernel's edge cases. The
// compiler and the device share these definitions, and plans depend on every detail of them.
#pragma once

#include <ingot/runner.h>

#include <algorithm>

#include "format/schema.h"
#include "kernels/entry/entry.h"
#include "runtime/fingerprint.h"

namespace ingot {

// These bound the work that a plan's probes can ask for.
inline constexpr std::uint32_t kMostProbeTurns = 64;
inline constexpr std::uint32_t kMostProbePasses = 4;

// Rounding errors add up with the square root of their number. So floats are summed in blocks, and
// one wrong element shows as clearly in a large tensor as in a small one.
inline constexpr std::size_t kProbeBlockBytes = 4096 * sizeof(float);

// Writes to one of a step's operands. Returns false if the fill is malformed.
bool make_fill(Runner& runner, const fb::Step& step, const fb::Fill& fill,
               std::span<const std::byte> values, Random& random);

// A probe's hash, given that of the turns or blocks before and that of the next.
constexpr std::uint32_t chain_hash(std::uint32_t before, std::uint32_t next) {
  return 3 * before + next;
}

// Adds one turn's floats to the hash, and gives `visit` the sum of each block.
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

// Tells which steps a self-test checks, by a fingerprint or by a probe.
class Coverage {
 public:
  explicit Coverage(const fb::SelfTest& test) : test_(test), probes_(span_of(test.probes())) {}

  // Requires the steps in ascending order.
  bool has_step(std::uint32_t index) {
    while (!probes_.empty() && probes_[0].step() < index) probes_ = probes_.subspan(1);
    return at(test_.steps(), index).check() != fb::Check::Unchecked ||
           (!probes_.empty() && probes_[0].step() == index);
  }

 private:
  const fb::SelfTest& test_;
  std::span<const fb::Probe> probes_;
};

// Runs one step, and leaves its result in the runner's memory.
Status run_step(Runner& runner, std::uint32_t index);

// Runs a self-test's probes until one fails. The status of a failure always names a step.
Status run_probes(Runner& runner, const fb::SelfTest& test);

}  // namespace ingot
