// Finds a plan's batch size, and checks it against a table and the options --reset and --stream.
#include "tools/cli/table_batches.h"

#include <algorithm>

#include "host/error.h"
#include "host/print.h"
#include "tools/report/outline.h"

namespace ingot::tools {
namespace {

std::size_t rows_in_a_run(const Plan& plan) {
  const TensorInfo first = plan.input(0);
  const std::size_t batch = first.shape.size() >= 2 ? first.shape[0] : 1;
  const auto agrees = [&](const TensorInfo& port) {
    return !port.shape.empty() && port.shape[0] == batch;
  };
  for (std::size_t i = 0; i < plan.input_count(); ++i) {
    if (!agrees(plan.input(i))) return 1;
  }
  for (std::size_t i = 0; i < plan.output_count(); ++i) {
    if (!agrees(plan.output(i))) return 1;
  }
  return std::max<std::size_t>(batch, 1);
}

}  // namespace

TableBatches::TableBatches(const Plan& plan, TableRuns runs)
    : runs_(runs), size_(rows_in_a_run(plan)), facts_(read_outline(plan).batch) {
  // If the recorded first axis is not the batch size, then one table row fills the whole input, and
  // the recorded facts about rows do not apply.
  if (std::cmp_not_equal(facts_.rows, size_)) facts_ = {};
  if (plan.state_bytes() == 0) {
    runs_.streams = false;  // Without state, nothing carries over from one run to the next.
    return;
  }
  require(runs.resets || runs.streams,
          "the plan has state, so a row's result may depend on the rows before it; give --reset if "
          "the rows are independent, or --stream if they are one stream in order");
  require(!runs.streams || !facts_.are_independent,
          "--stream needs one stream, and the plan keeps a separate state for each of the {} rows "
          "of a batch; compile the model with a first axis of 1",
          size_);
  require(!runs.streams || size_ == 1 || knows_rows(),
          "--stream needs one stream, and the plan does not record whether the {} rows of a batch "
          "share their state; compile the model again",
          size_);
}

void TableBatches::check_fits(std::size_t table_rows, std::string_view table) const {
  if (!knows_rows() || facts_.are_independent) return;
  const std::string cause = fmt::format(
      "{} has {}, and the plan takes {} in a run, where the node '{}' mixes the rows or depends on "
      "their order or number",
      table, count_of(table_rows, "row"), size_, printable(facts_.mixer));
  const std::string remedy =
      fmt::format("compile the model with a --shape whose first axis is {}", table_rows);
  require(table_rows % size_ == 0, "{}, so the last batch cannot be filled up; {}", cause,
          facts_.is_axis_free ? remedy : fmt::format("give a multiple of {} rows", size_));
  require(table_rows == size_ || !facts_.is_axis_free || runs_.resets || runs_.streams,
          "{}; {}, or give --reset if each run's rows stand alone", cause, remedy);
}

}  // namespace ingot::tools
