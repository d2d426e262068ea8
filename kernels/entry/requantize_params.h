// Validates a step's `fb::Requantization` parameters and builds a `Requantizer` from them.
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

// Records in `footprint` the extents of the requantisation multipliers, which are input `first`,
// and of the shifts, which are input `first + 1`. Returns false if `p` is null or invalid.
inline bool measure_requantization(const fb::Requantization* p, Count channels, std::size_t first,
                                   Footprint& footprint) {
  if (p == nullptr) return false;
  footprint.inputs[first] = Extent::of<std::int32_t>(p->per_channel() ? channels : 1);
  if (p->rounding() == fb::Rounding::Twice) footprint.inputs[first + 1] = footprint.inputs[first];
  return is_valid(*p);
}

// Returns the requantiser of a step whose multipliers are input `first` and whose shifts are input
// `first + 1`.
inline Requantizer requantizer_of(const fb::Requantization& p, const Call& call,
                                  std::size_t first) {
  return requantizer_of(p, call.in<std::int32_t>(first), call.in<std::int32_t>(first + 1));
}

}  // namespace ingot
