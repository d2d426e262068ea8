// Defines the order in which a reduction combines its elements, as a template that works on single
// numbers or on vectors.
#pragma once

#include "kernels/math/combine.h"
#include "kernels/reduce/loops.h"

namespace ingot::kernels::reduce::INGOT_ISA {

// Combines `element(0)` to `element(count - 1)`. It reduces each chunk of `kChunk` elements
// separately, and combines the chunks' results in order. `count` must be at least 1.
template <typename Element, typename Combine>
auto fold_in_chunks(std::uint32_t count, Element element, Combine combine) {
  const auto chunk = [&](std::uint32_t first) {
    auto result = element(first);
    const std::uint32_t end = count - first < kChunk ? count : first + kChunk;
    for (std::uint32_t i = first + 1; i < end; ++i) result = combine(result, element(i));
    return result;
  };
  auto total = chunk(0);
  for (std::uint32_t first = kChunk; first < count; first += kChunk)
    total = combine(total, chunk(first));
  return total;
}

}  // namespace ingot::kernels::reduce::INGOT_ISA
