// Decides how a table's rows are split into batches, and refuses splits that would give wrong
// results.
#pragma once

#include <ingot/plan.h>

#include "compiler/import/row_facts.h"

namespace ingot::tools {

// The user's choice of how to treat state between batches: --reset or --stream.
struct TableRuns {
  bool resets = false;
  bool streams = false;
};

class TableBatches {
 public:
  // Throws if the plan has state and `runs` does not say how to treat it, or if `runs` asks for a
  // stream that the plan's batches cannot form.
  TableBatches(const Plan& plan, TableRuns runs);

  // Returns the number of table rows in one run: the size of the first axis if all inputs and
  // outputs agree on it, and otherwise one.
  std::size_t size() const { return size_; }
  // Returns false if the plan does not record whether the rows of a batch are independent.
  bool knows_rows() const { return facts_.rows != 0; }

  // Throws if the rows of a batch affect each other, and a table of `table_rows` rows would need a
  // padded last batch. It also throws if such rows would be split over several runs without --reset
  // or --stream, although the model could take them all at once. `table` is the file's name.
  void check_fits(std::size_t table_rows, std::string_view table) const;

 private:
  TableRuns runs_;
  std::size_t size_;
  RowFacts facts_;
};

}  // namespace ingot::tools
