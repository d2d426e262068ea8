// Reads the labels of examples, and turns them into the numbers of a plan's classes.
#pragma once

#include "tools/cli/examples.h"

namespace ingot::tools {

// Each label is a class's name, or its number as text.
using Labels = std::vector<std::string>;

// Takes class numbers, or one-hot rows.
Labels labels_in(const Stack& stack);
// Returns the labels in `file`, or in that `column` of the source, or none. The column is then no
// longer read as a feature.
Labels read_labels(ExampleSource& source, const std::filesystem::path& file,
                   const std::string& column);

// Returns each label's number among `count` classes. `classes` has their names if the plan knows
// them, and otherwise gets the labels in alphabetical order, as training libraries number them.
std::vector<std::size_t> number_labels(const Labels& labels, bool are_folders, std::size_t count,
                                       std::vector<std::string>& classes,
                                       const ExampleSource& source);

}  // namespace ingot::tools
