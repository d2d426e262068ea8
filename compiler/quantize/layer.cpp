// Computes a layer as patches times filters, a block at a time.
#include "compiler/quantize/layer.h"

#include <algorithm>

#include "base/rounding.h"
#include "compiler/ops/conv.h"

namespace ingot::quant {

void Block::add(const float* a, std::size_t a_row, std::size_t a_step, const float* b,
                std::size_t b_step, std::size_t count) {
  Block own = *this;  // The compiler keeps a local in registers.
  for (; count != 0; --count, a += a_step, b += b_step) {
    const Four low = *reinterpret_cast<const Four*>(b),
               high = *reinterpret_cast<const Four*>(b + 4);
#pragma GCC unroll 4
    for (std::size_t row = 0; row < kRows; ++row) {
      own.sums[row][0] += a[row * a_row] * low;
      own.sums[row][1] += a[row * a_row] * high;
    }
  }
  *this = own;
}

bool is_layer(Value node) {
  return node->element() == Type::kFloat32 && node->op->weight_channel_axis() &&
         node->inputs[1]->is_constant() && (node->is<op::Conv>() || node->inputs[1]->rank() == 2) &&
         (node->inputs.size() == 2 || node->inputs[2]->is_constant());
}

Layer::Layer(Value of)
    : node(of),
      inputs(static_cast<std::size_t>(of->inputs[0]->shape().back())),
      outputs(static_cast<std::size_t>(of->shape().back())) {
  if (const auto* conv = node->as<op::Conv>()) {
    groups = static_cast<std::size_t>(conv->groups);
    taps = static_cast<std::size_t>(conv->window[0].taps * conv->window[1].taps);
    inputs /= groups;
    outputs /= groups;
  }
}

void Layer::copy_patch(const float* x, std::size_t pixel, float* patch) const {
  const auto* conv = node->as<op::Conv>();
  if (conv == nullptr) {
    std::copy_n(x + pixel * inputs, inputs, patch);
    return;
  }
  const Shape &from = node->inputs[0]->shape(), &to = node->shape();
  const auto& [down, across] = conv->window;
  const auto at = static_cast<std::int64_t>(pixel);
  const float* const image = x + at / (to[1] * to[2]) * from[1] * from[2] * from[3];
  for (std::int64_t i = 0; i < down.taps; ++i) {
    const std::int64_t row = at / to[2] % to[1] * down.stride + i * down.dilation - down.before;
    for (std::int64_t j = 0; j < across.taps; ++j) {
      const std::int64_t column = at % to[2] * across.stride + j * across.dilation - across.before;
      const bool is_inside = row >= 0 && row < from[1] && column >= 0 && column < from[2];
      patch = is_inside ? std::copy_n(image + (row * from[2] + column) * from[3], from[3], patch)
                        : std::fill_n(patch, from[3], 0.0F);
    }
  }
}

std::vector<float> Layer::filters() const {
  const auto* stored = reinterpret_cast<const float*>(node->inputs[1]->data->data());
  std::vector<float> all(channels() * depth());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = stored[stored_at(i)];
  return all;
}

std::vector<float> Layer::bias() const {
  return node->inputs.size() > 2 ? node->inputs[2]->tensor().to_vector<float>()
                                 : std::vector<float>(channels());
}

std::vector<float> pack_filters(const Layer& layer, std::span<const float> filters) {
  const std::size_t padded = round_up(layer.outputs, Block::kColumns);
  const std::size_t depth = layer.depth();
  std::vector<float> packed(layer.groups * padded * depth);
  for (std::size_t channel = 0; channel < layer.channels(); ++channel) {
    const std::size_t column = channel / layer.outputs * padded + channel % layer.outputs;
    float* const panel = &packed[(column - column % Block::kColumns) * depth];
    for (std::size_t k = 0; k < depth; ++k)
      panel[k * Block::kColumns + column % Block::kColumns] = filters[channel * depth + k];
  }
  return packed;
}

void compute(const Layer& layer, const float* x, std::span<const float> packed,
             std::span<const float> bias, float* y) {
  // So many pixels share one pass over the weights.
  constexpr std::size_t kPixels = 32;
  const std::size_t size = layer.patch_size(), pixels = layer.pixels(), channels = layer.channels();
  // A patch holds the inputs of one filter in `runs` runs, which are `size / runs` apart.
  const std::size_t runs = layer.groups == 1 || layer.inputs == 1 ? 1 : layer.taps;
  const std::size_t length = layer.depth() / runs, step = layer.inputs == 1 ? layer.groups : 1;
  std::vector<float> patches(round_up(std::min(pixels, kPixels), Block::kRows) * size);
  for (std::size_t first = 0; first < pixels; first += kPixels) {
    const std::size_t count = std::min(kPixels, pixels - first);
    for (std::size_t i = 0; i < count; ++i) layer.copy_patch(x, first + i, &patches[i * size]);
    const float* panel = packed.data();
    for (std::size_t group = 0; group < layer.groups; ++group) {
      for (std::size_t column = 0; column < layer.outputs; column += Block::kColumns) {
        const std::size_t channel = group * layer.outputs + column;
        for (std::size_t row = 0; row < count; row += Block::kRows) {
          Block block;
          for (std::size_t run = 0; run < runs; ++run) {
            block.add(&patches[row * size + run * size / runs + group * layer.inputs], size, step,
                      panel + run * length * Block::kColumns, Block::kColumns, length);
          }
          for (std::size_t r = 0; r < std::min(Block::kRows, count - row); ++r) {
            for (std::size_t c = 0; c < std::min(Block::kColumns, layer.outputs - column); ++c)
              y[(first + row + r) * channels + channel + c] = block.at(r, c) + bias[channel + c];
          }
        }
        panel += layer.depth() * Block::kColumns;
      }
    }
  }
}

}  // namespace ingot::quant
