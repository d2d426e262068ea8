// Tests NonZero, and tests non-maximum suppression against a plain version of its definition.
#include "kernels/detect/detect_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

double overlap_plainly(const float* a, const float* b) {
  double shared = 1;
  for (const int axis : {0, 1}) {
    const auto [a_low, a_high] = std::minmax(a[axis], a[axis + 2]);
    const auto [b_low, b_high] = std::minmax(b[axis], b[axis + 2]);
    shared *= std::max(std::min(a_high, b_high) - std::max(a_low, b_low), 0.0F);
  }
  const auto area = [](const float* box) {
    return std::abs((box[2] - box[0]) * (box[3] - box[1]));
  };
  return shared == 0 ? 0 : shared / (area(a) + area(b) - shared);
}

std::vector<std::int32_t> suppress_plainly(const std::vector<float>& boxes,
                                           std::vector<double> scores, std::int32_t most,
                                           double sigma) {
  std::vector<std::int32_t> chosen;
  while (std::ssize(chosen) < most && !scores.empty()) {
    const auto best = std::ranges::max_element(scores) - scores.begin();
    if (scores[best] <= 0.25) break;
    chosen.push_back(static_cast<std::int32_t>(best));
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const double overlap = overlap_plainly(&boxes[4 * i], &boxes[4 * best]);
      scores[i] *= overlap > 0.4 ? 0 : sigma > 0 ? std::exp(-overlap * overlap / (2 * sigma)) : 1;
    }
    scores[best] = 0;
  }
  return chosen;
}

TEST_CASE("suppression follows its definition, with tied scores and swapped corners") {
  Dice dice(3);
  for (int round = 0; round < 40; ++round) {
    const std::uint32_t count = dice.size(1, 30);
    const fb::SuppressionT p{.boxes = count,
                             .classes = dice.size(1, 3),
                             .most = dice.size(1, count),
                             .is_soft = round % 2 == 1};
    const std::vector<float> boxes = dice.floats(4 * std::size_t{count});
    std::vector<float> scores = dice.floats(std::size_t{p.classes} * count);
    for (float& score : scores) score = p.is_soft ? score : std::round(score * 8) / 8;
    const std::array limits{static_cast<std::int32_t>(dice.between(-1, count + 2)),
                            static_cast<std::int32_t>(dice.between(0, count + 2))};
    const auto live = std::clamp<std::int64_t>(limits[0], 0, count);
    std::vector<std::int32_t> expected;
    for (auto line = scores.begin(); line != scores.end(); line += count) {
      std::vector<std::int32_t> chosen = suppress_plainly(
          boxes, {line, line + live}, std::min(limits[1], static_cast<std::int32_t>(p.most)),
          p.is_soft ? 0.25 : 0);
      chosen.resize(count, -1);
      expected.insert(expected.end(), chosen.begin(), chosen.end());
    }
    CHECK(run_everywhere({kernels::detect_suppress,
                          serialize_params(p),
                          {to_bytes(boxes), to_bytes(scores),
                           to_bytes(std::array{0.4F, 0.25F, 0.25F}), to_bytes(limits)}})
              .output == to_bytes(expected));
  }
}

TEST_CASE("nonzero gives the positions, then zeros, and last the count") {
  const std::array<std::uint8_t, 5> flags{0, 1, 0, 1, 1};
  CHECK(
      run_everywhere(
          {kernels::detect_nonzero, serialize_params(fb::NonZeroT{.count = 5}), {to_bytes(flags)}})
          .output == to_bytes(std::array<std::int32_t, 6>{1, 3, 4, 0, 0, 3}));
}

}  // namespace
}  // namespace ingot::testing
