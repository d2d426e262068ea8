// Presents a matmul by one matrix, or a convolution, as the convolution that the kernels for int16
// activations and for coded weights take. A matmul is an image of one row and a window of one tap.
#pragma once

#include "compiler/program/lowering.h"
#include "compiler/program/split.h"
#include "compiler/program/weights.h"

namespace ingot {

struct Product {
  const Node& node;
  fb::Window window;
  std::uint32_t groups;
  // The channels of one group.
  std::uint32_t inputs;
  std::uint32_t outputs;
  bool is_matmul;

  static Product of_matmul(const Node& node);
  static Product of_conv(const Node& node, const fb::Window& window, std::int64_t groups);

  std::uint32_t taps() const { return window.rows().taps() * window.columns().taps(); }
  std::uint32_t depth() const { return taps() * inputs; }
  std::uint32_t channels() const { return groups * outputs; }
  std::uint32_t pixels() const { return narrow(node.count()) / channels(); }
  bool is_depthwise() const { return !is_matmul && inputs == 1 && groups > 1; }
  Value bias() const { return node.inputs.size() > 2 ? node.inputs[2] : nullptr; }
  // Returns the constant weights as one matrix, with a column for each output channel.
  Matrices weights() const;

  // Appends the step, with its rows and its scratch. `params` gives the parameters for a window.
  void add_step(Lowering& to, const Kernel& kernel, Operands operands,
                const std::function<Bytes(const fb::Window&)>& params,
                const std::function<std::uint64_t(std::uint32_t pixels)>& scratch_bytes) const;
};

// These append the product's step and return true, if it has int16 activations or if its weights
// can be stored in fewer bits than it computes in. `integer` is that of the node's operation.
bool lower_int16_product(Lowering& to, const Product& product,
                         const std::optional<IntegerArithmetic>& integer);
bool lower_coded_product(Lowering& to, const Product& product,
                         const std::optional<IntegerArithmetic>& integer);

inline bool lower_narrow_product(Lowering& to, const Product& product,
                                 const std::optional<IntegerArithmetic>& integer) {
  return lower_int16_product(to, product, integer) || lower_coded_product(to, product, integer);
}

}  // namespace ingot
