// The shader constants that convolutions, pooling and reductions in bands share.
#pragma once

#include <string>

#include "compiler/program/recipe.h"
#include "kernels/layout/window_generated.h"

namespace ingot::spirv {

// The constants of window.glsl.
inline Constants window_constants(const fb::Window& window) {
  Constants constants;
  for (const auto& [name, s] : {std::pair<std::string, fb::Sweep>("kRows", window.rows()),
                                {"kColumns", window.columns()}}) {
    constants.insert({{name + "Input", s.input()},
                      {name + "Output", s.output()},
                      {name + "Taps", s.taps()},
                      {name + "Stride", s.stride()},
                      {name + "Dilation", s.dilation()},
                      {name + "Before", s.before()}});
  }
  return constants;
}

// Those of kernels/pool/rules.glsl, from a Pool or an Accumulate.
template <typename Params>
Constants pooling_constants(const Request& request, const Params& p) {
  return {{"kIsInt8", request.takes(Type::kInt8)},
          {"kMinimum", p.min()},
          {"kMaximum", p.max()},
          {"kLowest", p.lowest()},
          {"kHighest", p.highest()},
          {"kInputZeroPoint", p.input_zero_point()},
          {"kOutputZeroPoint", p.output_zero_point()},
          {"kScale", p.scale()}};
}

}  // namespace ingot::spirv
