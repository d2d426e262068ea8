#include "compiler/self_test/sketch.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace ingot {

// Each value goes to one sum with a random sign, so that the differences in a sum add in
// quadrature.
Sketch::Sketch(std::span<const std::byte> bytes, Runs runs)
    : sums_(std::min(kSums, bytes.size() / sizeof(float))) {
  Random random(1);
  runs.for_each(bytes, [&](std::span<const std::byte> run) {
    for (; run.size() >= sizeof(float); run = run.subspan(sizeof(float)), ++count_) {
      float value = 0;
      std::memcpy(&value, run.data(), sizeof value);
      const double sign = random.next() >> 31 != 0 ? 1 : -1;
      if (!std::isfinite(value)) continue;
      sums_[count_ % kSums] += sign * value;
      largest_ = std::max(largest_, std::abs(value));
    }
  });
}

double Sketch::distance_to(const Sketch& other) const {
  double squares = 0;
  for (std::size_t i = 0; i < sums_.size(); ++i)
    squares += (sums_[i] - other.sums_[i]) * (sums_[i] - other.sums_[i]);
  return std::sqrt(squares);
}

}  // namespace ingot
