// Finds out whether a model's first axis is a batch of independent rows.
//
// A graph whose first axis has extent 1 does not show what the model would do with more rows. A
// softmax across one row looks like any other step, and a division by the number of rows looks like
// a division by any constant. A model with a free first axis is therefore first imported with more
// rows, which is called a trial. Only the trial's findings are kept, so that the trial graph and
// the real graph are never in memory together.
#pragma once

#include <functional>

#include "compiler/import/inputs.h"
#include "compiler/import/row_facts.h"

namespace ingot {

class BatchAxis {
 public:
  // A callback that imports the model into an empty graph, using the given options.
  using Import = std::function<void(const ImportOptions&, Graph&)>;

  // Runs the trial imports. Throws if the free first axis is not a batch and the user gave no
  // extent for it.
  BatchAxis(const std::vector<DeclaredInput>& inputs, const ImportOptions& options,
            const Import& import);

  // Combines the trial's findings with an analysis of the model's real `graph`. Throws if the free
  // first axis is not a batch and the user gave no extent for it.
  RowFacts facts_of(const Graph& graph) const;
  // Returns false if `facts_of` surely finds nothing, whatever the nodes of `graph` are.
  bool may_have_rows(const Graph& graph) const;

 private:
  bool try_import(std::int64_t rows, const std::vector<DeclaredInput>& inputs,
                  ImportOptions options, const Import& import);
  void check_extent_was_given(const std::optional<std::string>& mixer) const;

  std::vector<FreeAxis> axes_;
  // The --shape flags to suggest in an error message. Empty if the user gave the extent.
  std::string advice_;
  std::optional<std::string> mixer_;
  // The longest concatenation involving the rows in the last trial. Another trial with this many
  // rows would reveal any delay that was longer than the last trial's number of rows.
  std::int64_t longest_join_ = 0;
  // Maps the fingerprint of each constant that the trial applied to its rows to the name of a node
  // that applied it.
  std::map<Bytes, std::string> constants_;
};

// Imports the model with its loops unrolled and its lengths at their most, which is the only kind
// of graph in which rows can be traced. Returns false if that fails.
bool import_straight(ImportOptions options, const BatchAxis::Import& import, Graph& graph);

}  // namespace ingot
