// Lists the tuned variants of quantised addition, with the conditions under which each can run a
// step.
#pragma once

#include "kernels/elementwise/quantized_generated.h"
#include "kernels/entry/variant.h"

namespace ingot::kernels::elementwise {

struct AddProblem {
  bool rounds_twice;
  // Whether either input is broadcast along the innermost axis.
  bool broadcasts;

  static AddProblem of(const fb::QuantizedElementwise& p, std::size_t /*scratch_bytes*/) {
    const fb::Axis& last = *p.axes()->Get(p.axes()->size() - 1);
    return {p.requantization()->rounding() == fb::Rounding::Twice, last.a() == 0 || last.b() == 0};
  }
};

constexpr Obstacle core_add_obstacle(Packing /*packing*/, const AddProblem& p) {
  if (!p.rounds_twice) return Obstacle::kRounding;
  return p.broadcasts ? Obstacle::kBroadcast : Obstacle::kNone;
}

inline constexpr Variants<AddProblem, 4> kAddVariants{{
    {feature::kSse2},
    {feature::kNeon},
    {feature::kHelium, {}, core_add_obstacle},
    {feature::kDsp, {}, core_add_obstacle},
}};

}  // namespace ingot::kernels::elementwise
