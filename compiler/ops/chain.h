// A chain applies several float elementwise functions in one pass over memory. It has no builder,
// because only the pass `fuse_chains` creates one.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Applies the float32 functions in `links` one after another. The node has up to three inputs,
// which broadcast. See kernels/elementwise/chain.fbs.
struct Chain {
  // One function, as an `fb::Function`. Each argument is 0 to 2 for an input of the node, 3 for the
  // previous link's result, or 4 + i for `constants[i]`.
  struct Link {
    std::uint8_t function;
    std::array<std::uint8_t, 3> arguments;
    bool operator==(const Link&) const = default;
  };

  std::vector<Link> links;
  std::vector<std::uint32_t> constants;  // Scalar float32 arguments, stored as their bits.
  Precision precision = Precision::kExact;

  static constexpr std::string_view kName = "chain";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const Chain&) const = default;
};

}  // namespace op

}  // namespace ingot
