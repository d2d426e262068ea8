// Chooses a self-test's probes. A probe runs a single step on seeded inputs, which are the same on
// every machine, and checks the step's result. The probes form up to four passes over the steps:
//
// 1. The walk, which is needed only if the rehearsal left some steps without a fingerprint. It
//    probes every step from the first of those to the last. A step keeps the inputs that earlier
//    probes of the walk computed exactly, and gets seeded bytes for its other inputs.
// 2. Single steps, on inputs chosen so that the results reach both ends of the step's clamp. Every
//    step that computes floats gets such a probe, because its fingerprint is loose enough to
//    tolerate all the rounding upstream. Steps with exact results share a budget.
// 3. Edge cases: ties, the first and last rows of tables, and runs of zeros.
// 4. More edge cases: NaN and infinities, negative indices, and huge values.
#pragma once

#include "compiler/self_test/rehearsal.h"

namespace ingot {

// Adds the probes to `test`. Returns the indices of the steps that remain unchecked, because they
// have neither a fingerprint nor a probe.
std::vector<std::uint32_t> add_probes(fb::SelfTestT& test, const Plan& plan, const Program& program,
                                      const Rehearsal& rehearsal);

}  // namespace ingot
