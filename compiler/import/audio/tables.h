// The tables of the float audio front ends: windows, mel filters and the DCT.
#pragma once

#include <functional>

#include "compiler/ops/spectrum.h"

namespace ingot::audio {

// The most filters of a bank, and the most samples of a frame.
inline constexpr std::int64_t kMostBands = 512;
inline constexpr std::int64_t kMostFrameSamples = 1 << 14;

// Returns the least power of two that is at least `samples`.
std::int64_t transform_size(std::int64_t samples);

// Adds a float32 window of `size` elements. `shape` gets the cosine of 2 pi i / `period`.
Value cosine_window(Graph& graph, std::int64_t size, std::int64_t period,
                    const std::function<double(double cosine)>& shape);
inline double hann(double cosine) { return 0.5 - 0.5 * cosine; }

struct MelRange {
  std::int64_t bands;
  double low_hertz;
  double high_hertz;
  // The spectrum's bins, and the distance between them.
  std::int64_t bins;
  double hertz_per_bin;

  // Throws unless the filters lie within the spectrum.
  void check() const;
};

// Returns triangles that have a height of one, and are straight on the mel scale of HTK.
FilterMatrix htk_filters(const MelRange& range);
// Returns triangles that have equal areas and are straight in hertz, on Slaney's mel scale.
FilterMatrix slaney_filters(const MelRange& range);

// Returns the first `gains.size()` coefficients of the DCT-II along the last axis, each times
// sqrt(2 / n) and its gain. For so few bands, a product with a matrix is the fastest way.
Value cosine_transform(Value x, const std::vector<double>& gains);

// Returns the natural logarithm of `x`, or of `least` where that is larger.
Value floored_log(Value x, double least);

}  // namespace ingot::audio
