// What the compiler tells the user about the size and the precision of a plan's weights.
#pragma once

#include <optional>
#include <string>

#include "compiler/program/program.h"
#include "host/custom_kernels.h"

namespace ingot {

// Returns a note if the constants of `program`, which was lowered from `graph`, are over a quarter
// larger than those of the model's file.
std::optional<std::string> describe_growth(const Graph& graph, const Program& program);

// Runs both plans on the self-test's input of `rounded`, and words the largest difference between
// their outputs.
std::string describe_rounding_error(const Bytes& rounded, const Bytes& exact,
                                    const OperatorFiles& operator_files);

}  // namespace ingot
