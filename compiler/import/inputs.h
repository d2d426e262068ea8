// Describes the inputs that a model declares, and adds them to a graph with the user's options
// applied.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/import/options.h"
#include "compiler/ir/graph.h"

namespace ingot {

struct Dimension {
  std::optional<std::int64_t> extent;  // Absent if the model leaves the dimension free.
  std::string symbol;                  // Free dimensions with the same symbol have equal extents.
};

struct DeclaredInput {
  std::string name;
  std::string alias;
  Type type = Type::kFloat32;
  std::optional<Quantization> quantization;
  // Absent if the model does not even declare the input's rank.
  std::optional<std::vector<Dimension>> dimensions;
};

// Returns a value for each of `inputs`: a new input of `graph`, or a constant if `options` pin that
// input.
Values declare_inputs(const std::vector<DeclaredInput>& inputs, const ImportOptions& options,
                      Graph& graph);

// An axis whose extent the model leaves free.
struct FreeAxis {
  std::size_t input;  // An index into the model's declared inputs.
  std::size_t axis;
  Shape shape;      // The input's shape once the options are applied.
  bool is_assumed;  // True if the options give no extent for the axis, so it is assumed to be 1.
};

// Returns the input axes that may be the batch axis. These are the free first axes that share one
// extent, and any other free axes with the same symbol as one of them. Returns an empty list if
// `options` leave some input without a shape.
std::vector<FreeAxis> find_free_axes(const std::vector<DeclaredInput>& inputs,
                                     const ImportOptions& options);

// Returns advice for the error that `x` is not a constant. It names the --constant flags that pin
// the inputs behind `x`, unless those inputs are the model's data or all that it has.
std::string advise_pinning(Value x);

// Returns what `build` makes of a branch or a loop that `x` steers. If that fails, and --constant
// could spare the model this choice, the error says so too.
Values build_or_advise_pinning(Value x, const std::function<Values()>& build);

// Formats `dimensions` as in "[batch, 3, ?]".
std::string to_string(const std::vector<Dimension>& dimensions);

}  // namespace ingot
