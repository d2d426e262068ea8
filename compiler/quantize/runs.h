// Divides the examples into those that calibrate and those that are held out to measure the result,
// and visits their runs.
#pragma once

#include "compiler/ir/graph.h"
#include "compiler/quantize/options.h"

namespace ingot::quant {

struct Run {
  std::vector<Tensor> inputs;
  bool is_first;  // Whether the state must be reset before it.
  bool counts;    // If not, it only brings the state to where a later run needs it.
};

// Every fifth example is held out. Of fewer than five, it is the last fifth of each one's runs.
enum class Part : std::uint8_t { kCalibration, kHeldOut };

// Visits the runs of `part`, in order. If more than `most` of them count, it takes examples at even
// distances until it has that many.
void for_each_run(const QuantizeOptions& options, Part part, std::string_view stage,
                  const std::function<void(const Run&)>& visit, std::size_t most = SIZE_MAX);

// Tells the few runs whose float inputs are far larger than all others. They would inflate the
// spread of the outputs, and so hide the error on every other run.
struct Outliers {
  // For each input, the largest magnitude of a run that is none.
  std::vector<float> limits;

  bool include(const Run& run) const;
};

// Throws unless the examples fit the inputs of `graph`, are finite, differ and are enough. It
// leaves a note in `graph` if there are outliers.
Outliers check_examples(Graph& graph, const QuantizeOptions& options);

}  // namespace ingot::quant
