// The call of an operator that the user wrote in C, and the operation that takes its results apart.
#pragma once

#include <ingot/kernel.h>
#include <ingot/operator.h>

#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// The result holds all the operator's outputs, as <ingot/operator_kernel.h> lays them out. Its
// elements are bytes if their types differ.
struct Custom {
  // From host/custom_kernels.h, so it outlives the graph.
  const Kernel* kernel;
  Bytes params;

  static constexpr std::string_view kName = "custom_operator";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  bool is_worth_folding(const Node& node) const;
  bool operator==(const Custom&) const = default;
};

// One of several outputs of a `Custom` node, which starts at byte `offset` of its result.
struct CustomOutput {
  std::size_t offset;

  static constexpr std::string_view kName = "custom_output";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  bool operator==(const CustomOutput&) const = default;
};

}  // namespace op

// Calls the operator `name` with the bytes of its C struct, and returns a value for each of
// `outputs`. `code` is its host build, or null. Throws if that disagrees about any size.
Values call_custom(std::string_view name, const ingot_operator* code, const Bytes& own_params,
                   const Values& inputs, const std::vector<TensorType>& outputs);

}  // namespace ingot
