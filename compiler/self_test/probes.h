// Chooses a self-test's probes. They come in up to four passes over the steps:
//
// 1. If the rehearsal left steps unchecked, a walk from the first of them to the last. A step keeps
//    the inputs that the walk has computed exactly, and gets seeded bytes for the others.
// 2. Single steps, on inputs that aim at both ends of their clamps. Every step that computes floats
// has one, since
//    its fingerprint must tolerate all the rounding upstream. Exact steps share a budget.
// 3. Ties, the ends of tables, and stretches of zeros.
// 4. NaN and infinities, negative indices, and huge values.
#pragma once

#include "compiler/self_test/rehearsal.h"

namespace ingot {

// Returns the steps that have neither a fingerprint nor a probe.
std::vector<std::uint32_t> add_probes(fb::SelfTestT& test, const Plan& plan, const Program& program,
                                      const Rehearsal& rehearsal);

}  // namespace ingot
