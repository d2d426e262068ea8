// Makes the self-test of a plan: its inputs, the fingerprints of a run on them, and its probes.
#pragma once

#include <string>
#include <vector>

#include "compiler/program/program.h"
#include "compiler/self_test/ranges.h"
#include "format/plan_generated.h"

namespace ingot {

// Throws if making the self-test would take more than so many operations.
void check_self_test_work(const Program& program, std::uint64_t most);

// Gives `plan`, which was assembled from `program`, its self-test, and returns notes
// for the user on what it leaves unchecked. It uses `inputs` if there are any. Otherwise it tries
// seeds until one keeps clear of every edge, and failing that takes the best.
std::vector<std::string> add_self_test(fb::PlanT& plan, const Program& program,
                                       const std::vector<Suggestion>& suggestions,
                                       const std::vector<Tensor>& inputs,
                                       bool is_for_first_release);

}  // namespace ingot
