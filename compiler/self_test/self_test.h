// Makes the self-test of a plan: its test inputs, the fingerprints of a run on those inputs, and
// its probes. docs/self-test.md describes what each part checks.
#pragma once

#include <string>
#include <vector>

#include "compiler/program/program.h"
#include "compiler/self_test/ranges.h"
#include "format/plan_generated.h"

namespace ingot {

// Throws if making the self-test of `program` would take more than `most` operations.
void check_self_test_work(const Program& program, std::uint64_t most);

// Adds a self-test to `plan`, which was assembled from `program`. Returns notes for the user on
// what the self-test leaves unchecked.
//
// The test input is `inputs`, unless that is empty. In that case the input is random, within the
// ranges of `suggestions`. The function tries seeds until it finds one for which rounding cannot
// flip any integer result, and otherwise takes the best seed that it tried.
std::vector<std::string> add_self_test(fb::PlanT& plan, const Program& program,
                                       const std::vector<Suggestion>& suggestions,
                                       const std::vector<Tensor>& inputs,
                                       bool is_for_first_release);

}  // namespace ingot
