// A float convolution or matmul with constant weights, as the quantiser computes it. Its sums have
// a fixed order and no fused multiplication, so they are the same on every host.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot::quant {

// Four floats, in any host's vector registers.
using Four [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]] = float;

// The sums of a small block of a matrix product.
struct Block {
  static constexpr std::size_t kRows = 4;
  static constexpr std::size_t kColumns = 8;

  // Adds `count` products. Product k of row r and column c is a[r * a_row + k * a_step] times
  // b[c + k * b_step].
  void add(const float* a, std::size_t a_row, std::size_t a_step, const float* b,
           std::size_t b_step, std::size_t count);
  float at(std::size_t row, std::size_t column) const { return sums[row][column / 4][column % 4]; }

  Four sums[kRows][kColumns / 4] =
      {};  // NOLINT(*-avoid-c-arrays): std::array would drop the attributes.
};

// Returns whether `node` is such a product.
bool is_layer(Value node);

class Layer {
 public:
  explicit Layer(Value of);

  std::size_t depth() const { return taps * inputs; }
  std::size_t channels() const { return groups * outputs; }
  std::size_t pixels() const { return static_cast<std::size_t>(node->count()) / channels(); }
  // A patch has all the input channels of each tap in turn.
  std::size_t patch_size() const { return depth() * groups; }
  // Returns the position in a patch of what weight `k` of a filter in `group` multiplies.
  std::size_t in_patch(std::size_t group, std::size_t k) const {
    return (k / inputs * groups + group) * inputs + k % inputs;
  }
  void copy_patch(const float* x, std::size_t pixel, float* patch) const;

  // The weights as [channels][depth], and a bias for each channel.
  std::vector<float> filters() const;
  std::vector<float> bias() const;
  // Returns numbers that are laid out as `filters` in the layout of the node's weights.
  template <typename T>
  Tensor as_weights(const std::vector<T>& numbers) const {
    std::vector<T> moved(numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) moved[stored_at(i)] = numbers[i];
    return Tensor::of(node->inputs[1]->shape(), moved);
  }

  Value node;
  // The channels are those of one group.
  std::size_t groups = 1;
  std::size_t inputs;
  std::size_t outputs;
  std::size_t taps = 1;

 private:
  std::size_t stored_at(std::size_t i) const {
    return node->op->weight_channel_axis() == 1 ? i % depth() * channels() + i / depth() : i;
  }
};

// Returns `filters` in the order in which `compute` reads them.
std::vector<float> pack_filters(const Layer& layer, std::span<const float> filters);
void compute(const Layer& layer, const float* x, std::span<const float> packed,
             std::span<const float> bias, float* y);

}  // namespace ingot::quant
