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
  if (bias != nullptr) {
    require(bias->count() == n && bias->element() == (options.integer ? Type::kInt32 : type),
            "a {} bias of shape {} does not fit {} columns of {}", to_string(bias->element()),
            to_string(bias->shape()), n, to_string(type));
    inputs.push_back(reshape(bias, {n}));
  }
  if (options.integer) {
    const std::int64_t scales = std::ssize(options.integer->scales);
    require(scales == 1 || scales == n, "{} scales do not fit {} columns", scales, n);
    require(k != 0, "it multiplies empty matrices");
  }
  if (k == 0)
    return broadcast_to(clamp(bias != nullptr ? inputs[2] : scalar(a, 0), options.activation),
                        shape);
  return a->graph->add(std::move(options), std::move(inputs), {type, shape});
}

}  // namespace ingot
