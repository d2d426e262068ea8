// Runs a plan on examples, and compares its results with labels and with those of another plan.
#pragma once

#include "tools/cli/labels.h"
#include "tools/report/evaluation.h"

namespace ingot::tools {

// Without `labels`, a folder's subfolders are the labels. `other` may be null, and runs on this
// machine.
Evaluation evaluate_plan(const Plan& plan, const DeviceOptions& where, const ExampleSource& source,
                         Labels labels, const Plan* other, bool compares_layers);

}  // namespace ingot::tools
