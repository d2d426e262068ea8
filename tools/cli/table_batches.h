// How a table's rows are shared out among runs, and when that would give wrong results.
#pragma once

#include <ingot/plan.h>

#include "compiler/import/row_facts.h"

namespace ingot::tools {

// What the user said of the runs: --reset or --stream.
struct TableRuns {
  bool resets = false;
  bool streams = false;
};

class TableBatches {
 public:
  // Throws if the plan has state, and `runs` does not say how to treat it.
  TableBatches(const Plan& plan, TableRuns runs);

  // The rows that a run takes: the first axis if all inputs and outputs agree on it, or else one.
  std::size_t size() const { return size_; }
  // False for a plan that does not record whether its rows are independent.
  bool knows_rows() const { return facts_.rows != 0; }

  // Throws if rows that interact would have to be filled up, or cut into several runs.
  void check_fits(std::size_t table_rows, std::string_view table) const;

 private:
  TableRuns runs_;
  std::size_t size_;
  RowFacts facts_;
};

}  // namespace ingot::tools
