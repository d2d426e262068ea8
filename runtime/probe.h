// Probes, the part of the self-test that tests steps in isolation. A probe fills one step's inputs
// with data that is identical on every machine, runs the step, and checks a digest of its output.
// Rounding in earlier steps therefore cannot affect the result, and the compiler can choose data
// that hits a kernel's edge cases. A probe may repeat this with fresh data; each repetition is
// called a turn.
//
// The compiler and the device share these definitions, and existing plans depend on every detail of
// them.
#pragma once

#include <ingot/runner.h>

#include <algorithm>

#include "format/schema.h"
#include "kernels/entry/entry.h"
#include "runtime/fingerprint.h"

namespace ingot {

// Limits on the work that a plan's probes can demand: the maximum number of turns (repetitions) of
// one probe, and the maximum number of passes that the list of probes makes over the steps.
inline constexpr std::uint32_t kMostProbeTurns = 64;
inline constexpr std::uint32_t kMostProbePasses = 4;

// A probe sums its float results in blocks of this size, because the rounding error of a sum grows
// with the square root of the number of terms. With fixed blocks, one wrong element is as easy to
// detect in a large tensor as in a small one.
inline constexpr std::size_t kProbeBlockBytes = 4096 * sizeof(float);

// Writes the test data that `fill` describes to one operand of `step`. `values` is the self-test's
// table of literal data. Returns false if `fill` is malformed.
bool make_fill(Runner& runner, const fb::Step& step, const fb::Fill& fill,
               std::span<const std::byte> values, Random& random);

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

// Determines which steps a self-test checks, whether by a fingerprint or by a probe.
class Coverage {
 public:
  explicit Coverage(const fb::SelfTest& test) : test_(test), probes_(span_of(test.probes())) {}

  // Returns true if the self-test checks step `index`. Calls must be in ascending order of `index`.
  bool has_step(std::uint32_t index) {
    while (!probes_.empty() && probes_[0].step() < index) probes_ = probes_.subspan(1);
    return at(test_.steps(), index).check() != fb::Check::Unchecked ||
           (!probes_.empty() && probes_[0].step() == index);
  }

 private:
  const fb::SelfTest& test_;
  std::span<const fb::Probe> probes_;
};

// Runs step `next` alone, makes sure that its result is in the runner's memory, and sets `next` to
// the step that a run would take after it.
Status run_step(Runner& runner, std::uint32_t& next);

// Runs the probes of `test` in order, and stops at the first failure. A failure always has
// `Status::step` set.
Status run_probes(Runner& runner, const fb::SelfTest& test);

// Makes each step of a repeat of bands run with the operands of its first turn.
void rewind_bands(Runner& runner);

}  // namespace ingot
