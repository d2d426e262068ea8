// Copies the patches that a window covers into the rows of a matrix, which is known as im2col.
#pragma once

#include <optional>
#include <string_view>
#include "compiler/ir/graph.h"

namespace ingot {

namespace op {

// Takes images [batch, rows, columns, channels] and gives
// [batch, groups, output rows, output columns, tap rows, tap columns, channels in a group]. The
// window has no padding.
struct Patches {
  Window window;

  static constexpr std::string_view kName = "patches";
  Attributes attributes() const { return {window}; }
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const Patches&) const = default;
};

}  // namespace op

// Returns the patches of the images `x` as [batch, groups, output pixels, elements of a patch].
Value patches_of(Value x, const Window& window, std::int64_t groups);

}  // namespace ingot
