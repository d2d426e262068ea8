// Traces a model's output back to a dequantisation to find its quantisation steps.
#include "tools/cli/output_steps.h"

#include "compiler/ops/ops.h"

namespace ingot::tools {
namespace {

bool is_quantized(Value x) {
  return x->type.quantization && !is_float(x->element()) && element_bytes(x->element()) <= 2;
}

}  // namespace

std::vector<double> step_sizes(Value output) {
  const auto count = static_cast<std::size_t>(output->count());
  std::vector<double> sizes;
  if (is_quantized(output)) {
    sizes.assign(count, 1);
    return sizes;
  }
  Value real = output;
  while (real->is<op::View>() || real->is<op::Transpose>() || real->is<op::Slice>())
    real = real->inputs[0];
  if (!real->is<op::Dequantize>() && !real->is(fn::kDequantize)) return sizes;
  if (!is_quantized(real->inputs[0])) return sizes;

  const Quantization& quantization = quantization_of(real->inputs[0]->type);
  if (quantization.is_per_tensor()) {
    sizes.assign(count, quantization.scales[0]);
  } else if (real == output) {
    const auto run =
        static_cast<std::size_t>(count_between(real->shape(), quantization.axis + 1, real->rank()));
    for (std::size_t i = 0; i < count; ++i)
      sizes.push_back(quantization.scales[i / run % quantization.scales.size()]);
  }
  return sizes;
}

}  // namespace ingot::tools
