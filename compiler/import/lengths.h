// Imports a model whose inputs or outputs have bounded axes.
//
// Every step has a fixed shape, so a step's work follows its capacity. To make a run's work follow
// the true lengths, the model is imported again for a ladder of shorter capacities, and the plan
// branches to the shortest copy that fits. The copies share their weights.
#pragma once

#include <functional>

#include "compiler/ops/size.h"

namespace ingot {

// Imports the whole model on some inputs, and returns its outputs.
using RunModel = std::function<Values(const Values& inputs)>;
// Calls its argument, and returns whether that succeeds. If not, the importer forgets about it.
using Attempt = std::function<bool(const std::function<void()>&)>;

// `outputs` are what `run` gave for `inputs`. Returns them, or outputs with the same values that
// take less work on short inputs.
Values follow_lengths(const Values& inputs, const Values& outputs, const RunModel& run,
                      const Attempt& attempt);

// Replaces each bounded output of the graph with its packed elements, and adds ports for the
// lengths.
void finish_outputs(Graph& graph);

// Imports an operator with `import`, and returns its outputs. If `knows_lengths` is false, the
// operator may use its inputs' extents as plain numbers, so only a batch axis may be bounded.
Values import_with_lengths(const Values& inputs, bool knows_lengths,
                           const std::function<Values()>& import);

}  // namespace ingot
