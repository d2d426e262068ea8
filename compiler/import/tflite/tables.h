// Functions of one quantised input, as tables that hold what TensorFlow Lite 2.19's reference
// kernels give. The precision of each intermediate is part of the result.
#pragma once

#include <vector>

#include "compiler/import/tflite/operators.h"

namespace ingot::tflite {

// With two roundings.
std::int32_t scale_by(std::int32_t x, double factor);

// Each of these maps the call's first input to its output's quantisation.

// Dequantises, applies the function, and quantises, all in float32.
Value tabulate(const Call& call, double (*function)(double));
// Scales by `positive` from the zero point up and by `negative` below it, then clamps.
Value rescale(const Call& call, double positive, double negative, Activation bounds = {});
Value quantized_hard_swish(const Call& call);
Value quantized_reciprocal_root(const Call& call);

// What the reference kernels compare: the real numbers in 256ths, as int32.
Value comparable(Value x);

// A uint8 part of a concatenation, in the scale of the whole.
Value rescale_part(Value part, Scale whole);

// The tables of kernels/softmax/softmax.fbs, for steps of `factor`.
std::vector<std::int32_t> softmax_powers(double factor);
std::vector<std::int32_t> softmax_exponents(double factor);

}  // namespace ingot::tflite
