// Computes windows, mel filters and the matrix of the DCT.
#include "compiler/import/audio/tables.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "compiler/ops/ops.h"
#include "host/exact_math.h"

namespace ingot::audio {
namespace {

double htk_mel(double hertz) { return 1127 * exact::log1p(hertz / 700); }

// Slaney's scale is linear up to 1 kHz, which is 15 mel, and logarithmic above.
const double kSlaneyStep = exact::log(6.4) / 27;
double slaney_mel(double hertz) {
  return hertz < 1000 ? 0.015 * hertz : 15 + exact::log(hertz / 1000) / kSlaneyStep;
}
double slaney_hertz(double mel) {
  return mel < 15 ? mel / 0.015 : 1000 * exact::exp(kSlaneyStep * (mel - 15));
}

// Returns the `bands` + 2 corners of the triangles, evenly spaced from `low` to `high`.
std::vector<double> corners_between(double low, double high, std::int64_t bands) {
  std::vector<double> corners;
  corners.reserve(static_cast<std::size_t>(bands + 2));
  for (std::int64_t i = 0; i < bands + 2; ++i)
    corners.push_back(low + (high - low) * static_cast<double>(i) / static_cast<double>(bands + 1));
  return corners;
}

// `warp` maps hertz to the scale of `corners`.
FilterMatrix triangles(const MelRange& range, const std::vector<double>& corners,
                       double (*warp)(double)) {
  FilterMatrix filters(corners.size() - 2);
  for (std::int64_t bin = 0; bin < range.bins; ++bin) {
    const double x = warp(static_cast<double>(bin) * range.hertz_per_bin);
    for (std::size_t i = 0; i < filters.size(); ++i) {
      const double rising = (x - corners[i]) / (corners[i + 1] - corners[i]);
      const double falling = (corners[i + 2] - x) / (corners[i + 2] - corners[i + 1]);
      const double weight = std::min(rising, falling);
      // A bin on a corner must not depend on the host's rounding.
      filters[i].push_back(weight > 1e-9 ? weight : 0);
    }
  }
  return filters;
}

}  // namespace

std::int64_t transform_size(std::int64_t samples) {
  require(samples >= 2 && samples <= kMostFrameSamples, "a frame has 2 to {} samples, not {}",
          kMostFrameSamples, samples);
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(samples)));
}

Value cosine_window(Graph& graph, std::int64_t size, std::int64_t period,
                    const std::function<double(double)>& shape) {
  std::vector<double> window;
  window.reserve(static_cast<std::size_t>(size));
  for (std::int64_t i = 0; i < size; ++i)
    window.push_back(shape(
        exact::cos(2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(period))));
  return graph.add_constant(Tensor::from_numbers(Type::kFloat32, {size}, window));
}

void MelRange::check() const {
  require(bands >= 1 && bands <= kMostBands, "a filter bank has 1 to {} bands, not {}", kMostBands,
          bands);
  require(bins >= 2 && bins <= kMostFrameSamples, "a spectrum has 2 to {} bins, not {}",
          kMostFrameSamples, bins);
  const double top = static_cast<double>(bins - 1) * hertz_per_bin;
  require(low_hertz >= 0 && low_hertz < high_hertz && high_hertz <= top * (1 + 1e-9),
          "the bands from {} to {} Hz do not lie within the spectrum, which ends at {:g} Hz",
          low_hertz, high_hertz, top);
}

FilterMatrix htk_filters(const MelRange& range) {
  range.check();
  return triangles(
      range, corners_between(htk_mel(range.low_hertz), htk_mel(range.high_hertz), range.bands),
      htk_mel);
}

FilterMatrix slaney_filters(const MelRange& range) {
  range.check();
  std::vector<double> corners =
      corners_between(slaney_mel(range.low_hertz), slaney_mel(range.high_hertz), range.bands);
  for (double& corner : corners) corner = slaney_hertz(corner);
  FilterMatrix filters = triangles(range, corners, [](double hertz) { return hertz; });
  for (std::size_t i = 0; i < filters.size(); ++i) {
    for (double& weight : filters[i]) weight *= 2 / (corners[i + 2] - corners[i]);
  }
  return filters;
}

Value cosine_transform(Value x, const std::vector<double>& gains) {
  const std::int64_t bands = x->shape().back();
  require(!gains.empty() && std::ssize(gains) <= bands, "{} bands do not give {} coefficients",
          bands, gains.size());
  const auto count = static_cast<double>(bands);
  std::vector<double> matrix;
  for (std::int64_t band = 0; band < bands; ++band) {
    for (std::size_t k = 0; k < gains.size(); ++k) {
      const double angle =
          std::numbers::pi / count * (static_cast<double>(band) + 0.5) * static_cast<double>(k);
      const double cosine = exact::cos(angle);
      matrix.push_back(std::abs(cosine) > 1e-9 ? gains[k] * std::sqrt(2 / count) * cosine : 0);
    }
  }
  return matmul(x, x->graph->add_constant(
                       Tensor::from_numbers(Type::kFloat32, {bands, std::ssize(gains)}, matrix)));
}

Value floored_log(Value x, double least) {
  return elementwise(fn::kLog, {elementwise(fn::kMax, {x, scalar(x, least)})});
}

}  // namespace ingot::audio
