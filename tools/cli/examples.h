// Opens a collection of examples for a plan, as `--calibrate` and `ingot evaluate` take them.
#pragma once

#include "tools/cli/commands.h"

namespace ingot::tools {

struct Collection {
  Examples examples;
  // A run of a stack or a table may take several of its rows. The last run is filled up with
  // copies.
  std::size_t rows_in_a_run = 1;
  // The number of things that can have a label: rows, or else files.
  std::size_t items = 0;
  // Whether each run has its own items. If not, all the runs of an example are one item.
  bool has_rows = false;
  // For a folder with subfolders, the subfolder of each file.
  std::vector<std::string> folders;
};

// The collection refers to `plan`. Only the notes on its first example are printed.
Collection open_examples(const ExampleSource& source, const Plan& plan);

// Opens a .npy file for each of the plan's inputs, or finds their arrays in one .npz file.
std::vector<Stack> open_stacks(std::span<const std::filesystem::path> files, const Plan& plan);

// Gives `options.quantize` its examples. They are read for the float plan, which `compile` makes.
void calibrate_with(const ExampleSource& source, CompileOptions& options,
                    const std::function<Compiled(const CompileOptions&)>& compile);

}  // namespace ingot::tools
