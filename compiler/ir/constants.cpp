// Builds scalar and range constants, and scans constants for uniform or non-finite values.
#include "compiler/ir/constants.h"

#include <ingot/kernel.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <optional>
#include <span>

namespace ingot {

Value scalar(Graph& graph, Type type, double value) {
  return graph.add_constant(Tensor::from_numbers(type, {}, std::array{value}));
}

Value scalar(Value like, double value) { return scalar(*like->graph, like->element(), value); }

Value positions(Graph& graph, std::int64_t count) {
  require(count >= 0 && count <= kMaxRegionBytes / 8, "it counts {} positions", count);
  Shape values(static_cast<std::size_t>(count));
  std::iota(values.begin(), values.end(), 0);
  return graph.add_constant(Tensor::of({count}, values));
}

std::optional<double> uniform_value(Value x) {
  if (!x->is_constant() || x->count() == 0) return std::nullopt;
  const Bytes& bytes = *x->data;
  const std::size_t size = element_bytes(x->element());
  if (std::memcmp(bytes.data(), bytes.data() + size, bytes.size() - size) != 0) return std::nullopt;
  return Tensor{x->element(), {}, to_bytes(std::span(bytes).first(size))}.numbers()[0];
}

bool has_non_finite(Value x) {
  if (!x->is_constant() || x->element() != Type::kFloat32) return false;
  const std::span values(reinterpret_cast<const float*>(x->data->data()),
                         x->data->size() / sizeof(float));
  return !std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

}  // namespace ingot
