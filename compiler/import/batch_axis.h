// Finds out whether a model's first axis is a batch of independent rows.
//
// A graph with a first axis of one no longer shows what it would do with more: a softmax over one
// row looks like any other step, and a division by the number of rows like a division by any
// constant. So a model with a free first axis is first imported with more rows, as a trial. Only
// the findings are kept, so that the two graphs are never in memory together.
#pragma once

#include <functional>

#include "compiler/import/inputs.h"
#include "compiler/import/row_facts.h"

namespace ingot {

class BatchAxis {
 public:
  // Builds an empty graph from the model with these options.
  using Import = std::function<void(const ImportOptions&, Graph&)>;

  // Makes the trial. Throws if the user gave no extent for a free axis that is no batch.
  BatchAxis(const std::vector<DeclaredInput>& inputs, const ImportOptions& options,
            const Import& import);

  // Takes the model's real graph, and throws likewise.
  RowFacts facts_of(const Graph& graph) const;

 private:
  bool try_import(std::int64_t rows, const std::vector<DeclaredInput>& inputs,
                  ImportOptions options, const Import& import);
  void check_extent_was_given(const std::optional<std::string>& mixer) const;

  std::vector<FreeAxis> axes_;
  std::string advice_;  // Empty if the user gave the extent.
  std::optional<std::string> mixer_;
  // A further trial with so many rows would reveal any delay that the last one was too short for.
  std::int64_t longest_join_ = 0;
  // A digest of each constant that the trial applied to its rows, and a node that did so.
  std::map<Bytes, std::string> constants_;
};

}  // namespace ingot
