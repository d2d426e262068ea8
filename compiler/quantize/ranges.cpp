// Counts values, and searches for the range that trades clipping against rounding best.
#include "compiler/quantize/ranges.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ingot::quant {
namespace {

// There are 32 bins in each octave from 2^-30 to 2^30, for each sign.
constexpr int kDroppedBits = 18;
constexpr std::uint32_t kFirstBin = std::bit_cast<std::uint32_t>(0x1p-30F) >> kDroppedBits;
constexpr std::uint32_t kBinsOfASign = 60 * 32;
// A number this large is no measurement. It stands for infinity, as in an attention's mask, and any
// large number will do in its place.
constexpr float kSentinel = 1e9;
constexpr float kStandIn = 1e4;
// int16 can spare some steps for inputs that are more extreme than the examples.
constexpr double kWideHeadroom = 1.25;

float centre_of(std::size_t bin) {
  const auto bits = static_cast<std::uint32_t>(bin % kBinsOfASign + kFirstBin) << kDroppedBits |
                    1U << (kDroppedBits - 1);
  return (bin < kBinsOfASign ? 1.0F : -1.0F) * std::bit_cast<float>(bits);
}

}  // namespace

Format Format::covering(double low, double high, Type type) {
  low = std::min(low, 0.0);
  high = std::max(high, 0.0);
  if (high - low < 1e-20) high = 1;
  if (type == Type::kInt16)
    return {type, {static_cast<float>(std::max(-low, high) / INT16_MAX), 0}};
  const double scale = (high - low) / UINT8_MAX;
  return {type,
          {static_cast<float>(scale),
           static_cast<std::int32_t>(std::llround(-low / scale)) + INT8_MIN}};
}

void Format::round(std::span<float> numbers) const {
  const float half = type == Type::kInt8 ? 128 : 32768;
  const auto zero = static_cast<float>(scale.zero_point);
  // Adding this number rounds to a whole one.
  constexpr float kRounder = 0x1.8p23F;
  for (float& x : numbers)
    x = (std::clamp(x / scale.scale, -half - zero, half - 1 - zero) + kRounder - kRounder) *
        scale.scale;
}

bool Histogram::add(std::span<const float> numbers) {
  counts_.resize(std::size_t{2} * kBinsOfASign);
  for (float x : numbers) {
    if (std::isnan(x)) return false;
    if (std::abs(x) >= kSentinel) x = std::copysign(kStandIn, x);
    low_ = std::min(low_, x);
    high_ = std::max(high_, x);
    // Zero is always exact.
    const std::uint32_t bin = std::bit_cast<std::uint32_t>(std::abs(x)) >> kDroppedBits;
    if (bin >= kFirstBin) ++counts_[bin - kFirstBin + (x < 0 ? kBinsOfASign : 0)];
  }
  return true;
}

Format Histogram::whole_range(Type type) const {
  const double room = type == Type::kInt16 ? kWideHeadroom : 1;
  return Format::covering(room * low_, room * high_, type);
}

Format Histogram::best_range(Type type, const Lens& lens) const {
  std::vector<float> points;
  std::vector<double> counts;
  for (std::size_t bin = 0; bin < counts_.size(); ++bin) {
    if (counts_[bin] == 0) continue;
    points.push_back(std::clamp(centre_of(bin), low_, high_));
    counts.push_back(static_cast<double>(counts_[bin]));
  }
  if (points.empty()) return whole_range(type);
  const std::vector<float> seen = lens(points);
  // Rounding spreads evenly over a step. A table for int16 interpolates, and errs about as much as
  // this many steps would.
  const double steps = type == Type::kInt8 ? UINT8_MAX : 1 << 14;
  std::vector<float> beside = points;
  const float nudge = (high_ - low_) / 1024;
  for (float& x : beside) x += x < 0 ? -nudge : nudge;
  beside = lens(beside);

  constexpr std::size_t kCandidates = 96;
  std::array<std::vector<float>, 2> ends{{{low_}, {high_}}};
  for (std::vector<float>& side : ends) {
    while (side.size() < kCandidates && side[0] != 0) side.push_back(side.back() * 0.96F);
  }
  // For each candidate of each side, the error of what it clips, and the squared slopes of the
  // rest.
  std::array<std::vector<std::pair<double, double>>, 2> sums;
  for (const std::size_t side : {0U, 1U}) {
    const std::vector<float> seen_ends = lens(ends.at(side));
    for (std::size_t i = 0; i < seen_ends.size(); ++i) {
      auto& [clipping, slopes] = sums.at(side).emplace_back();
      for (std::size_t p = 0; p < points.size(); ++p) {
        if ((points[p] < 0) != (side == 0)) continue;
        const bool is_clipped = std::abs(points[p]) > std::abs(ends.at(side)[i]);
        const double change = is_clipped ? seen_ends[i] - seen[p] : (beside[p] - seen[p]) / nudge;
        if (std::isfinite(change)) (is_clipped ? clipping : slopes) += counts[p] * change * change;
      }
    }
  }
  double least = HUGE_VAL, low = low_, high = high_;
  for (std::size_t i = 0; i < ends[0].size(); ++i) {
    for (std::size_t j = 0; j < ends[1].size(); ++j) {
      const double step = (ends[1][j] - ends[0][i]) / steps;
      const double error = sums[0][i].first + sums[1][j].first +
                           (sums[0][i].second + sums[1][j].second) * step * step / 12;
      if (error < least) std::tie(least, low, high) = std::tuple(error, ends[0][i], ends[1][j]);
    }
  }
  const double room = type == Type::kInt16 ? kWideHeadroom : 1;
  return Format::covering(room * low, room * high, type);
}

}  // namespace ingot::quant
