// Several float elementwise functions in one step, which `fuse_chains` makes.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Float functions of up to three inputs, one after another; see kernels/elementwise/chain.fbs.
struct Chain {
  struct Link {
    std::uint8_t function;
    std::array<std::uint8_t, 3> arguments;
    bool operator==(const Link&) const = default;
  };

  std::vector<Link> links;
  std::vector<std::uint32_t> constants;  // Their bits.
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
