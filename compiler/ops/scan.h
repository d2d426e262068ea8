// A running sum or product along one axis.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// A running sum or product.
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
  bool is_exclusive = false;
  bool is_reversed = false;
};

// The running fn::kSum or fn::kProd.
Value cumulate(const Function& function, Value x, std::int64_t axis, ScanOptions options = {});

}  // namespace ingot
