// Words the error for a model with refused nodes, and finds the --input and --output flags that cut
// those nodes off.
#pragma once

#include <string>
#include <vector>

#include <set>
#include "compiler/ir/refusals.h"

namespace ingot {

// The nodes of a model's main graph in topological order, with what became of each.
struct ImportLog {
  enum class Outcome : std::uint8_t {
    kImported,
    kRefused,
    kUnchecked,  // An operand's shape is unknown, so only the operator's name was checked.
  };
  struct Entry {
    // These leave out the tensors that are known to be constants.
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    Outcome outcome;
    // Whether the node is a layer with weights, such as a convolution. A cut keeps such nodes.
    bool is_layer;
  };

  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<Entry> nodes;
  // No cut can pass through a sequence.
  std::set<std::string> sequences;
  // The tensors whose shapes the file does not declare, and that no supported node computes.
  std::set<std::string> shapeless;
};

// Throws one error with `input_problems`, `refusals` and advice, unless both are empty.
void throw_if_refused(const std::string& input_problems, const Refusals& refusals,
                      const ImportLog& log);

}  // namespace ingot
