// Turns a sound file, or a stack of examples, into the inputs of many runs.
#pragma once

#include <functional>
#include <optional>

#include "tools/cli/commands.h"

namespace ingot::tools {

struct Series {
  std::size_t runs = 0;
  std::function<std::vector<Tensor>(std::size_t run)> inputs;
  // The first runs only fill the plan's state, and their outputs are dropped.
  std::size_t warm_up = 0;
  // The first column of the table of results.
  std::string heading;
  std::function<std::string(std::size_t run)> label;
  // False for a .npz file with the arrays of one run, whose outputs get no axis for the runs.
  bool is_stacked = true;
};

// Each returns nothing unless the command's inputs are of its kind.
std::optional<Series> read_sound_series(const RunCommand& command, const Plan& plan, Notes& notes);
std::optional<Series> read_stack_series(const RunCommand& command, const Plan& plan);

// Runs the plan on a series, and prints the results as a table or writes them as -o asks.
void run_series(const RunCommand& command, const Plan& plan, const Series& series);

}  // namespace ingot::tools
