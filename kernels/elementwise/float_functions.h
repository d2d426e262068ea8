// The float32 elementwise functions that have SIMD variants. Each is a template that works on one
// float or on a vector of floats.
#pragma once

#include <cstddef>
#include <type_traits>

#include "kernels/math/float_math.h"

namespace ingot::kernels::elementwise::INGOT_ISA {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define INGOT_FLOAT_FUNCTION(Name, arity, ...)                                      \
  struct Name {                                                                     \
    static constexpr std::size_t kArity = arity;                                    \
    template <typename F>                                                           \
    static F apply(F x, [[maybe_unused]] F y = 0.0F, [[maybe_unused]] F z = 0.0F) { \
      using namespace simd::INGOT_ISA;                                              \
      return __VA_ARGS__;                                                           \
    }                                                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

INGOT_FLOAT_FUNCTION(Sum, 2, x + y);
INGOT_FLOAT_FUNCTION(Difference, 2, x - y);
INGOT_FLOAT_FUNCTION(Product, 2, (x * y));
INGOT_FLOAT_FUNCTION(Quotient, 2, x / y);
INGOT_FLOAT_FUNCTION(Minimum, 2, minimum(x, y));
INGOT_FLOAT_FUNCTION(Maximum, 2, maximum(x, y));
INGOT_FLOAT_FUNCTION(Clamp, 3, at_most(at_least(x, y), z));
INGOT_FLOAT_FUNCTION(Prelu, 2, select(x < F(0.0F), (x * y), x));
INGOT_FLOAT_FUNCTION(HardSwish, 1,
                     (x * at_most(at_least(x * (1.0F / 6) + 0.5F, F(0.0F)), F(1.0F))));
INGOT_FLOAT_FUNCTION(Magnitude, 1, absolute(x));
INGOT_FLOAT_FUNCTION(SquareRoot, 1, square_root(x));
INGOT_FLOAT_FUNCTION(Exp, 1, exponential(x));
INGOT_FLOAT_FUNCTION(Log, 1, logarithm(x));
INGOT_FLOAT_FUNCTION(Sigmoid, 1, sigmoid(x));
INGOT_FLOAT_FUNCTION(Tanh, 1, hyperbolic_tangent(x));
INGOT_FLOAT_FUNCTION(Erf, 1, error_function(x));

#undef INGOT_FLOAT_FUNCTION

template <typename... Functions>
struct FunctionList {
  template <typename Wanted>
  static consteval std::size_t position() {
    std::size_t count = 0;
    (void)((std::is_same_v<Functions, Wanted> || (++count, false)) || ...);
    return count;
  }
};

using VectorFunctions =
    FunctionList<Sum, Difference, Product, Quotient, Minimum, Maximum, Clamp, Prelu, HardSwish,
                 Magnitude, SquareRoot, Exp, Log, Sigmoid, Tanh, Erf>;

}  // namespace ingot::kernels::elementwise::INGOT_ISA
