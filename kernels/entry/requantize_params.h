// From a step's `fb::Requantization` to a `Requantizer`.
#pragma once

#include <ingot/kernel.h>

#include "kernels/math/requantize.h"
#include "kernels/math/requantize_generated.h"

namespace ingot {

inline bool is_valid(const fb::Requantization& p) {
  return p.rounding() <= fb::Rounding::MAX && p.min() <= p.max();
}

inline Requantizer requantizer_of(const fb::Requantization& p, const std::int32_t* multipliers,
                                  const std::int32_t* shifts) {
  return {.multipliers = multipliers,
          .shifts = p.rounding() == fb::Rounding::Twice ? shifts : nullptr,
          .per_channel = p.per_channel(),
          .zero_point = p.zero_point(),
          .low = p.min() - p.zero_point(),
          .high = p.max() - p.zero_point()};
}

// These two are for a step whose multipliers are input `first` and whose shifts the next.

inline bool measure_requantization(const fb::Requantization* p, Count channels, std::size_t first,
                                   Footprint& footprint) {
  if (p == nullptr) return false;
  footprint.inputs[first] = Extent::of<std::int32_t>(p->per_channel() ? channels : 1);
  if (p->rounding() == fb::Rounding::Twice) footprint.inputs[first + 1] = footprint.inputs[first];
  return is_valid(*p);
}

inline Requantizer requantizer_of(const fb::Requantization& p, const Call& call,
                                  std::size_t first) {
  return requantizer_of(p, call.in<std::int32_t>(first), call.in<std::int32_t>(first + 1));
}

}  // namespace ingot
