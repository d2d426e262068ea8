// The shader constants that convolutions, pooling and banded reductions share.
#pragma once

#include <string>

#include "compiler/program/recipe.h"
#include "kernels/layout/window_generated.h"

namespace ingot::spirv {

// Returns the constants with which window.glsl describes `window`.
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

// Returns the constants of kernels/pool/rules.glsl. `p` is an `fb::Pool` or an `fb::Accumulate`.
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
