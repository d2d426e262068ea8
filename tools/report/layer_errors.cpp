// Fits a line to each channel by least squares.
#include "tools/report/layer_errors.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/shapes.h"

namespace ingot::tools {

void LayerErrors::add(const std::vector<Dumped>& got, const std::vector<Dumped>& expected) {
  for (const Dumped& own : got) {
    const Shape& shape = own.tensor.shape;
    const auto twin = std::ranges::find(expected, own.name, &Dumped::name);
    if (!own.is_source || twin == expected.end() || twin->tensor.shape != shape || shape.empty())
      continue;
    if (!sums_.contains(own.name)) order_.push_back(own.name);
    const std::vector<double> xs = own.tensor.numbers(), ys = twin->tensor.numbers();
    for (const std::size_t way : {0U, 1U}) {
      const std::size_t axis =
          way == 0 ? std::min<std::size_t>(1, shape.size() - 1) : shape.size() - 1;
      const auto inner = static_cast<std::size_t>(count_between(shape, axis + 1, shape.size()));
      std::vector<Sums>& channels = sums_[own.name].at(way);
      channels.resize(static_cast<std::size_t>(shape[axis]));
      for (std::size_t i = 0; i < xs.size(); ++i) {
        Sums& s = channels[i / inner % channels.size()];
        const double x = xs[i], y = ys[i];
        if (std::isfinite(x + y))
          s = {s.count + 1, s.x + x, s.y + y, s.xx + x * x, s.xy + x * y, s.yy + y * y};
      }
    }
  }
}

std::vector<std::pair<std::string, double>> LayerErrors::shares() const {
  std::vector<std::pair<std::string, double>> all;
  for (const std::string& name : order_) {
    double least = HUGE_VAL;
    for (const std::vector<Sums>& channels : sums_.at(name)) {
      double spread = 0, rest = 0;
      for (const Sums& s : channels) {
        if (s.count == 0) continue;
        const double xx = s.xx - s.x * s.x / s.count, xy = s.xy - s.x * s.y / s.count,
                     yy = s.yy - s.y * s.y / s.count;
        spread += yy;
        rest += xx > 0 ? yy - xy * xy / xx : yy;
      }
      if (spread > 0) least = std::min(least, std::sqrt(std::max(rest, 0.0) / spread));
    }
    if (least != HUGE_VAL) all.emplace_back(name, least);
  }
  return all;
}

}  // namespace ingot::tools
