// Builds a look-up table by constant-folding an elementwise expression on all 256 int8 values.
#include "compiler/ops/tabulate.h"

#include <algorithm>
#include <numeric>

#include "compiler/ops/ops.h"

namespace ingot {
namespace {

// Evaluates an elementwise expression on all 256 values of its one int8 source, by constant
// folding.
class Evaluation {
 public:
  Value source() const { return source_; }

  // Returns the values of `node` as a constant: 256 elements, or one if it does not depend on the
  // source. Returns null if `node` cannot be tabulated.
  Value of(Value node) {
    if (const auto known = values_.find(node); known != values_.end()) return known->second;
    // Give up on large expressions, since an activation function has only a handful of nodes.
    constexpr std::size_t kMostNodes = 64;
    return ++visited_ <= kMostNodes ? values_[node] = evaluate(node) : nullptr;
  }

 private:
  Value evaluate(Value node) {
    if (node->is_constant()) return node->count() == 1 ? reshape(node, {}) : nullptr;
    if (node->is<op::Dequantize>()) return dequantized(node->inputs[0]);
    if (!node->is<op::Elementwise>()) return nullptr;
    Values inputs;
    Shape shape;
    for (const Value input : node->inputs) {
      // Integer operands are refused, because an integer division could fail on one of the 256
      // values even if the model never produces that value.
      if (input->element() != Type::kFloat32 && input->element() != Type::kBool) return nullptr;
      if (inputs.emplace_back(of(input)) == nullptr) return nullptr;
      shape = broadcast_shapes(shape, inputs.back()->shape());
    }
    return node->graph->add(node->op, inputs, {node->element(), shape});
  }

  Value dequantized(Value x) {
    if (x->is_constant() && x->count() == 1) return reshape(dequantize(x), {});
    if (source_ != nullptr || x->element() != Type::kInt8 ||
        !quantization_of(x->type).is_per_tensor())
      return nullptr;
    source_ = x;
    std::vector<std::int8_t> all(256);
    std::iota(all.begin(), all.end(), INT8_MIN);
    return dequantize(x->graph->add_constant(Tensor::of({256}, all), x->type.quantization));
  }

  Value source_ = nullptr;
  std::map<Value, Value> values_;
  std::size_t visited_ = 0;
};

}  // namespace

Value tabulate(Value real, Scale output, Activation bounds) {
  Evaluation evaluation;
  const Value results = evaluation.of(real);
  if (results == nullptr || evaluation.source() == nullptr) return nullptr;
  const std::vector<std::int64_t> table =
      clamp(quantize(results, Type::kInt8,
                     Quantization::per_tensor(output.scale, output.zero_point), fn::kQuantizeEven),
            bounds)
          ->tensor()
          .integers();
  const Value result = look_up(evaluation.source(), Type::kInt8, [&](std::int32_t q) {
    return table[static_cast<std::size_t>(q - INT8_MIN)];
  });
  return reshape(result, real->shape());
}

}  // namespace ingot
