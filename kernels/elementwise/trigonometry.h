// The trigonometric and hyperbolic functions and their inverses. The `area_` functions are asinh,
// acosh and atanh. Like the functions of kernels/math/float_math.h, all give the same bits on every
// host, and the tests bound their error.
#pragma once

namespace ingot::kernels::elementwise {

float sine(float x);
float cosine(float x);
float tangent(float x);
float arc_sine(float x);
float arc_cosine(float x);
float arc_tangent(float x);

float hyperbolic_sine(float x);
float hyperbolic_cosine(float x);
float inverse_sinh(float x);
float inverse_cosh(float x);
float inverse_tanh(float x);

}  // namespace ingot::kernels::elementwise
