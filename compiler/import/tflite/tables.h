// Implements functions of one quantised input as look-up tables that hold the results of TensorFlow
// Lite 2.19's reference kernels. Whether each intermediate value is a float or a double affects
// those results, so the types are deliberate.
#pragma once

#include <vector>

#include "compiler/import/tflite/operators.h"

namespace ingot::tflite {

// Multiplies `x` by `factor` in fixed point, rounding twice as the reference kernels do.
std::int32_t scale_by(std::int32_t x, double factor);

// Returns the scale and zero point of the call's output, also if that is int32.
Scale output_scale(const Call& call);

// Each of the next four functions maps the call's quantised first input through a look-up table,
// and gives a result with the quantisation of the call's output. For int16 they compute or
// interpolate.

// Builds a table that dequantises the input, applies `function` and quantises the result, rounding
// each stage to float32.
Value tabulate(const Call& call, double (*function)(double));
// Builds a table that multiplies inputs at or above the zero point by `positive` and inputs below
// it by `negative`, and then clamps the result to `bounds`.
Value rescale(const Call& call, double positive, double negative, Activation bounds = {});
Value quantized_hard_swish(const Call& call);
Value quantized_reciprocal_root(const Call& call);

// Converts quantised `x` to the form that the reference comparison kernels use, which is an int32
// equal to 256 times the real value.
Value comparable(Value x);

// Requantises `part`, one input of a uint8 concatenation, to `whole`, the output's quantisation.
Value rescale_part(Value part, Scale whole);

// Return the 256-entry tables for the quantised softmax kernels, as kernels/softmax/softmax.fbs
// describes them. `factor` is the change in the exponent for one quantisation step of the input.
std::vector<std::int32_t> softmax_powers(double factor);
std::vector<std::int32_t> softmax_exponents(double factor);

}  // namespace ingot::tflite
