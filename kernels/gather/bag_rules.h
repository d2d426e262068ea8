// The accumulation step of an embedding bag, as a template that works on one float or on a vector.
#pragma once

#include "kernels/gather/loops.h"
#include "kernels/math/float_math.h"

namespace ingot::kernels::gather::INGOT_ISA {

template <typename F>
F take_into_bag(const BagRow& row, F total, F element) {
  const F weighted = element * row.weight;
  return row.takes_maximum ? simd::INGOT_ISA::maximum(total, weighted) : total + weighted;
}

}  // namespace ingot::kernels::gather::INGOT_ISA
