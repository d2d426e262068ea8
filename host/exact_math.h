// Elementary functions that give the same bits on every host, for whatever goes into a plan. Those
// of the C libraries differ in their last bits.
//
// Each computes with about 100 bits and rounds once, so it is nearly always correctly rounded.
#pragma once

namespace ingot::exact {

double exp(double x);
double expm1(double x);
double log(double x);
double log1p(double x);
double log2(double x);
// `base` must not be negative.
double pow(double base, double exponent);
double tanh(double x);
double erfc(double x);
// These two lose precision beyond angles of 2^30.
double sin(double angle);
double cos(double angle);

}  // namespace ingot::exact
