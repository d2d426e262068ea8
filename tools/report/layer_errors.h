// Compares the tensors that two plans of one model compute.
#pragma once

#include <map>

#include "tools/report/dump.h"

namespace ingot::tools {

// A plan does not record its tensors' scales, and a quantiser may scale each channel. So the error
// is what remains once each channel has the gain and the offset that fit best.
class LayerErrors {
 public:
  void add(const std::vector<Dumped>& got, const std::vector<Dumped>& expected);
  // Returns each tensor's name and its error as a share of its spread, in the order of `got`.
  std::vector<std::pair<std::string, double>> shares() const;

 private:
  struct Sums {
    double count = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  };

  std::vector<std::string> order_;
  // The channels may be the second axis or the last. For each of those, the sums of each channel.
  std::map<std::string, std::array<std::vector<Sums>, 2>> sums_;
};

}  // namespace ingot::tools
