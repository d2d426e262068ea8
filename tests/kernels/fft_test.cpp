// Tests the Fourier kernels against the sums that define a transform, in float64.
#include <algorithm>
#include <complex>
#include <limits>
#include <numbers>
#include <numeric>

#include "kernels/fft/fft_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

using Spectrum = std::vector<std::complex<double>>;
using Radices = std::vector<std::uint16_t>;

std::complex<double> root_of_unity(std::size_t turns, std::size_t parts, bool is_inverse) {
  return std::polar(1.0, (is_inverse ? 2 : -2) * std::numbers::pi *
                             static_cast<double>(turns % parts) / static_cast<double>(parts));
}

Spectrum by_definition(const Spectrum& x, bool is_inverse) {
  Spectrum roots, y(x.size());
  for (std::size_t j = 0; j < x.size(); ++j)
    roots.push_back(root_of_unity(j, x.size(), is_inverse));
  for (std::size_t k = 0; k < x.size(); ++k) {
    for (std::size_t j = 0; j < x.size(); ++j) y[k] += x[j] * roots[j * k % x.size()];
  }
  return y;
}

template <typename T>
struct Transforms {
  static constexpr bool kIsFloat = std::is_floating_point_v<T>;
  static constexpr double kOne = kIsFloat ? 1 : std::numeric_limits<T>::max();

  Radices radices;
  Dice dice;
  std::uint32_t points = std::accumulate(radices.begin(), radices.end(), 1U, std::multiplies());

  Bytes table(bool has_stages, bool has_halves, bool is_inverse) const {
    std::vector<T> entries;
    const auto add = [&](std::size_t turns, std::size_t parts) {
      const std::complex<double> root = kOne * root_of_unity(turns, parts, is_inverse);
      for (const double part : {root.real(), root.imag()})
        entries.push_back(static_cast<T>(kIsFloat ? part : std::round(part)));
    };
    for (std::size_t span = 1; const std::size_t radix : has_stages ? radices : Radices()) {
      for (std::size_t q = 0; q < radix; ++q) add(q, radix);
      for (std::size_t i = span; i < radix * span; ++i) add(i / span * (i % span), radix * span);
      span *= radix;
    }
    for (std::size_t k = 0; has_halves && 2 * k <= points; ++k) add(2 * k + points, 4 * points);
    return to_bytes(entries);
  }

  // Loud integers overflow, where all variants must still wrap alike.
  std::vector<T> draw(std::size_t count, bool is_loud) {
    std::vector<T> x;
    for (const float value : dice.floats(count, 0.4F))
      x.push_back(is_loud && !kIsFloat
                      ? (value < 0 ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max())
                      : static_cast<T>(kOne * value));
    return x;
  }

  static std::vector<T> run(const Kernel& kernel, const fb::FftT& p, const std::vector<T>& x,
                            const Bytes& entries) {
    const Outcome outcome =
        run_everywhere({kernel, serialize_params(p), {to_bytes(x), entries}, kIsFloat ? 2e-5F : 0});
    return as<T>(outcome.output);
  }

  static void check_near(const T* got, const Spectrum& expected, double divisor) {
    double worst = 0;
    for (std::size_t k = 0; k < expected.size(); ++k)
      worst = std::max(worst, std::abs(std::complex<double>(got[2 * k], got[2 * k + 1]) -
                                       expected[k] / divisor));
    CHECK(worst <= (kIsFloat ? 2e-5 : 12));
  }

  void check_forward(const Kernel& kernel, bool is_real, bool is_loud) {
    fb::FftT p{.lines = dice.size(1, 2), .radices = radices, .is_inverse = !is_real && dice.flip()};
    p.length = dice.flip() ? 2 * points : dice.size(1, 2 * points);
    p.stride = p.length + dice.size(0, 3);
    const std::vector<T> x = draw((p.lines - 1) * p.stride + p.length, is_loud);
    const std::vector<T> y = run(kernel, p, x, table(true, is_real, p.is_inverse));
    if (is_loud) return;
    Spectrum last(is_real ? 2 * points : points);
    for (std::uint32_t i = 0; i < p.length; ++i) {
      const double value = x[x.size() - p.length + i];
      last[is_real ? i : i / 2] +=
          is_real || i % 2 == 0 ? std::complex(value, 0.0) : std::complex(0.0, value);
    }
    Spectrum expected = by_definition(last, p.is_inverse);
    expected.resize(is_real ? points + 1 : points);
    check_near(&y[y.size() - 2 * expected.size()], expected,
               kIsFloat ? 1 : static_cast<double>(last.size()));
  }

  // The inverse transform of the merged points must be the signal, in pairs.
  void check_merge(const Kernel& kernel, bool is_loud) {
    const fb::FftT p{
        .length = 2 * points + 2, .radices = radices, .is_inverse = true, .scale = 0.5F};
    const std::vector<T> x = draw(p.length, is_loud);
    const std::vector<T> y = run(kernel, p, x, table(false, true, true));
    if (is_loud) return;
    Spectrum whole(2 * points), pairs;
    for (std::uint32_t k = 0; k <= points; ++k) {
      whole[k] = {static_cast<double>(x[2 * k]),
                  k % points != 0 ? static_cast<double>(x[2 * k + 1]) : 0};
      whole[(2 * points - k) % whole.size()] = std::conj(whole[k]);
    }
    const Spectrum signal = by_definition(whole, true);
    for (std::uint32_t j = 0; j < points; ++j)
      pairs.emplace_back(signal[2 * j].real(), signal[2 * j + 1].real());
    check_near(y.data(), by_definition(pairs, false), 2.0 * points);
  }
};

template <typename T>
void check_transforms(const Radices& radices, const Kernel& complex, const Kernel& real,
                      const Kernel& merge) {
  Transforms<T> transforms{radices, Dice(radices[0] + radices.size())};
  CAPTURE(transforms.points);
  for (const bool is_loud : {false, !std::is_floating_point_v<T>}) {
    transforms.check_forward(complex, false, is_loud);
    transforms.check_forward(real, true, is_loud);
    transforms.check_merge(merge, is_loud);
  }
}

TEST_CASE("every radix, first or later, follows the definition") {
  using namespace kernels;
  for (const Radices& radices :
       std::vector<Radices>{{2}, {3, 5}, {5, 3, 2, 4}, {4, 4, 4}, {2, 4, 3}}) {
    check_transforms<float>(radices, fft_complex_f32, fft_real_f32, fft_merge_f32);
    check_transforms<std::int16_t>(radices, fft_complex_i16, fft_real_i16, fft_merge_i16);
    check_transforms<std::int32_t>(radices, fft_complex_i32, fft_real_i32, fft_merge_i32);
  }
  for (const Radices& radices : std::vector<Radices>{{1}, {7}, {11, 4, 5}})
    check_transforms<float>(radices, fft_complex_f32, fft_real_f32, fft_merge_f32);
}

TEST_CASE("a transform whose sizes do not fit does not open") {
  Footprint footprint;
  const auto opens = [&](const Kernel& kernel, std::uint32_t length, const Radices& radices) {
    return kernel.measure(serialize_params(fb::FftT{.length = length, .radices = radices}),
                          footprint);
  };
  CHECK(opens(kernels::fft_real_f32, 28, {7, 2}));
  CHECK_FALSE(opens(kernels::fft_real_f32, 29, {7, 2}));
  CHECK_FALSE(opens(kernels::fft_real_i16, 28, {7, 2}));
  CHECK_FALSE(opens(kernels::fft_merge_f32, 28, {7, 2}));
  for (const Radices& radices :
       {Radices{2, 7}, Radices{0}, Radices{2, 1}, Radices(13, 2), Radices(10, 5)})
    CHECK_FALSE(opens(kernels::fft_complex_f32, 2, radices));
}

}  // namespace
}  // namespace ingot::testing
