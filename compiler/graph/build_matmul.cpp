#include "compiler/graph/build.h"

namespace ingot {

Value matmul(Value a, Value b, Value bias, op::Matmul options) {
  const Type type = options.integer ? Type::kInt8 : Type::kFloat32;
  require(a->element() == type && b->element() == type, "a product of {} and {} is not supported",
          to_string(a->element()), to_string(b->element()));
  require(a->rank() >= 1 && b->rank() >= 1, "it multiplies a scalar as a matrix");
  if (a->rank() == 1) {
    const Value row = matmul(unsqueeze(a, {0}), b, bias, std::move(options));
    return squeeze(row, {b->rank() == 1 ? -1 : -2});
  }
  if (b->rank() == 1) {
    options.b_is_transposed = true;
    return squeeze(matmul(a, unsqueeze(b, {0}), bias, std::move(options)), {-1});
  }

  const std::int64_t k = b->shape()[b->rank() - (options.b_is_transposed ? 1 : 2)];
  const std::int64_t n = b->shape()[b->rank() - (options.b_is_transposed ? 2 : 1)];
  require(a->shape().back() == k, "cannot multiply {} by {}{}", to_string(a->shape()),
          to_string(b->shape()), options.b_is_transposed ? " transposed" : "");
  Shape shape = broadcast_shapes({a->shape().begin(), a->shape().end() - 2},
                                 {b->shape().begin(), b->shape().end() - 2});
  shape.insert(shape.end(), {a->shape()[a->rank() - 2], n});

  Values inputs{a, b};
  check_bias_and_scales(bias, options.integer, n);
  if (bias != nullptr) inputs.push_back(reshape(bias, {n}));
  require(k != 0 || !options.integer, "it multiplies empty matrices");
  if (k == 0)
    return broadcast_to(clamp(bias != nullptr ? inputs[2] : scalar(a, 0), options.activation),
                        shape);
  const Type result = options.integer && options.integer->scales.empty() ? Type::kInt32 : type;
  return a->graph->add(std::move(options), std::move(inputs), {result, shape});
}

Value wide_matmul(Value a, Value b, Value bias, bool b_is_transposed) {
  return matmul(a, b, bias, {.b_is_transposed = b_is_transposed, .integer = IntegerArithmetic{}});
}

void check_bias_and_scales(Value bias, const std::optional<IntegerArithmetic>& integer,
                           std::int64_t outputs) {
  if (bias != nullptr) {
    require(
        bias->count() == outputs && bias->element() == (integer ? Type::kInt32 : Type::kFloat32),
        "a {} bias of shape {} does not fit {} channels of {}", to_string(bias->element()),
        to_string(bias->shape()), outputs, integer ? "int8" : "float32");
  }
  const std::int64_t scales = integer ? std::ssize(integer->scales) : 0;
  require(scales <= 1 || scales == outputs, "{} scales do not fit {} channels", scales, outputs);
}

}  // namespace ingot
