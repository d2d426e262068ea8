// The scan: a cumulative sum or product along one axis.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Computes the cumulative sum (fn::kSum) or product (fn::kProd) of its input along `axis`.
struct Scan {
  Function function;
  std::size_t axis;
  bool is_exclusive = false;
  bool is_reversed = false;

  static constexpr std::string_view kName = "scan";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const Scan&) const = default;
};

}  // namespace op

struct ScanOptions {
  bool is_exclusive = false;  // Whether each result leaves out the element at its own position.
  bool is_reversed = false;   // Whether the scan runs from the end of the axis to the start.
};

// Builds the cumulative sum (fn::kSum) or product (fn::kProd) of `x` along `axis`.
Value cumulate(const Function& function, Value x, std::int64_t axis, ScanOptions options = {});

}  // namespace ingot
