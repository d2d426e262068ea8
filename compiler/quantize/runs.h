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

// Throws unless the examples fit the inputs of `graph`, are finite, differ and are enough.
void check_examples(const Graph& graph, const QuantizeOptions& options);

}  // namespace ingot::quant
