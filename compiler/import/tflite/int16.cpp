// Computes the tables of TFLite's int16 functions.
#include "compiler/import/tflite/int16.h"

#include <algorithm>
#include <cmath>

#include "compiler/import/tflite/tables.h"
#include "compiler/ops/ops.h"
#include "compiler/program/wide_requantization.h"
#include "host/exact_math.h"

namespace ingot::tflite {
namespace {

using Int16Table = std::vector<std::int16_t>;

// Samples `function` at 513 points, computing in `Real`. The input has steps of `in` and the zero
// point `zero`, and the result has steps of `out`. Each entry is moved by half the error that a
// straight line makes in the middle of its interval.
template <class Real>
Int16Table sample_in_int16(Real in, std::int32_t zero, Real out,
                           const std::function<double(double)>& function) {
  const Real first = in * static_cast<Real>(INT16_MIN - zero);
  const Real last = in * static_cast<Real>(INT16_MAX - zero);
  const Real step = (last - first) / 512;
  const Real per_unit = 65536 / (out * INT16_MAX - out * INT16_MIN);
  const auto at = [&](Real x) { return static_cast<Real>(function(x)) * per_unit; };
  const auto held = [](Real y) {
    return static_cast<std::int16_t>(bound_in(Type::kInt16, static_cast<float>(y)));
  };
  Int16Table table;
  for (int i = 0; i < 512; ++i) {
    const Real x = first + static_cast<Real>(i) * step;
    const Real own = std::round(at(x));
    const Real line = std::round((at(first + static_cast<Real>(i + 1) * step) + own) / 2);
    table.push_back(held(own - std::round((line - std::round(at(x + step / 2))) / 2)));
  }
  table.push_back(held(std::round(at(last))));
  return table;
}

// Here too each entry is moved by half the error in the middle of its interval.
Tensor sigmoid_rises() {
  const auto rise = [](double i) { return 65536 / (1 + exact::exp(-i / 24)) - 32768; };
  Int16Table table(256, INT16_MAX);
  for (std::size_t at = 0; at + 1 < table.size(); ++at) {
    const auto i = static_cast<double>(at);
    table[at] = static_cast<std::int16_t>(
        std::llround(rise(i) + (rise(i + 0.5) - (rise(i) + rise(i + 1)) / 2) / 2));
  }
  return Tensor::of({256}, table);
}

}  // namespace

Value squash_int16(const Function& function, Value x, float scale) {
  // A scale near 2^-12, or for tanh 2^-11, counts as exactly that.
  for (const float power : {0x1p-12F, function == fn::kTanh ? 0x1p-11F : 0x1p-12F}) {
    if (std::abs(exact::log2(scale / power)) < 1e-3F) scale = power;
  }
  double multiplier = double{scale} * 12288;
  int shift = 0;
  for (; multiplier <= INT16_MAX / 2.0 && shift < 30; ++shift) multiplier *= 2;
  require(multiplier < 32768, "its input's scale {} is too large", scale);
  return interpolate(x, sigmoid_rises(),
                     {function, {static_cast<std::int32_t>(multiplier), shift}});
}

Value tabulate_int16(Value x, Scale output, const std::function<double(double)>& function) {
  require(output.zero_point == 0, "its int16 output must have the zero point 0");
  const Scale in = scale_of(x->type);
  const Int16Table table = sample_in_int16(in.scale, in.zero_point, output.scale, function);
  return interpolate(x, Tensor::of({513}, table), {fn::kTable});
}

Value softmax_to_int16(Value x, double factor) {
  if (x->element() == Type::kInt8)
    return interpolate(x, Tensor::of({256}, softmax_powers(factor)), {fn::kSoftmax});
  require(x->rank() == 0 || x->shape().back() <= 1 << 16,
          "its sums of so many int16 values may overflow");
  constexpr double kUnit = 1.0 / 65535;
  Int16Table tables = sample_in_int16(10.0 / 65535, INT16_MAX, 2 * kUnit,
                                      [](double below) { return exact::exp(below); });
  const auto reciprocal = [](double above) { return 1 / (1 + above); };
  std::ranges::copy(sample_in_int16(kUnit, INT16_MIN, 2 * kUnit, reciprocal),
                    std::back_inserter(tables));
  return interpolate(x, Tensor::of({std::ssize(tables)}, tables),
                     {fn::kSoftmax, FixedPoint::of(factor / (10.0 / 65535))});
}

}  // namespace ingot::tflite
