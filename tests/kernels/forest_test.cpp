// Tests the kernel for tree ensembles, and the kernel that couples pairwise probabilities into
// class probabilities.
#include <cmath>

#include "kernels/forest/forest_generated.h"
#include "kernels/forest/layout.h"
#include "kernels/softmax/softmax_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

using namespace kernels::forest;

constexpr std::uint8_t kBits = 5;

float awkward_float(Dice& dice) {
  return dice.one_of({-INFINITY, -2.0F, -1e-42F, -0.0F, 0.0F, 1e-42F, 0.5F, 1.0F, INFINITY});
}

// A randomly generated tree ensemble, with a reference implementation in `predict`. Each split
// links to random later nodes, so some paths are long and some splits share their children.
struct Woods {
  explicit Woods(Dice& dice)
      : p{.rows = dice.one_of({1U, 3U, 520U}), .features = dice.size(1, 15), .column_bits = kBits} {
    p.bases = dice.floats(dice.one_of({1, 3, 17}));
    p.leaves = dice.floats(4 * p.bases.size());
    for (std::uint32_t groves = dice.size(0, 4); groves > 0; --groves) {
      const auto first = static_cast<std::uint32_t>(p.nodes.size());
      const std::uint32_t count = dice.size(8, 60);
      const std::uint32_t target = dice.flip() ? kWide : dice.size(0, p.bases.size() - 1);
      p.groves.emplace_back(first, count, target);
      for (std::uint32_t i = 0; i < count; ++i) {
        const float threshold = thresholds.emplace_back(awkward_float(dice));
        if (i + 2 >= count || dice.between(0, 5) == 0) {
          p.nodes.emplace_back(
              target == kWide ? dice.size(0, 3) : std::bit_cast<std::uint32_t>(dice.floats(1)[0]),
              0);
          continue;
        }
        const std::uint32_t feature = dice.size(0, p.features - 1);
        const std::uint32_t column = column_of(feature, dice.flip());
        p.nodes.emplace_back(
            rank_of_key(key_of(threshold)),
            dice.size(1, std::min<std::uint32_t>(6U, count - i - 2)) << kBits | column);
      }
    }
  }

  float predict(const float* row, std::size_t target) const {
    double sum = p.bases[target];
    for (std::size_t tree = 0; tree < p.groves.size() * kGroveTrees; ++tree) {
      const fb::Grove& grove = p.groves[tree / kGroveTrees];
      std::size_t at = grove.first_root() + tree % kGroveTrees;
      while (const std::uint32_t link = p.nodes[at].link()) {
        const float x = row[(link % 32 - 1) / 2];
        at += link / 32 + ((std::isnan(x) ? link % 2 == 0 : x > thresholds[at]) ? 1 : 0);
      }
      if (grove.target() == kWide) sum += p.leaves[p.nodes[at].value() * p.bases.size() + target];
      if (grove.target() == target) sum += std::bit_cast<float>(p.nodes[at].value());
    }
    return static_cast<float>(sum);
  }

  fb::ForestT p;
  std::vector<float> thresholds;
};

TEST_CASE("a forest follows its definition, at its thresholds and on NaN") {
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    const Woods woods(dice);
    const fb::ForestT& p = woods.p;
    std::vector<float> x(std::size_t{p.rows} * p.features);
    for (float& feature : x)
      feature = dice.between(0, 5) == 0 ? dice.one_of({NAN, -NAN}) : awkward_float(dice);
    const auto targets = static_cast<std::uint32_t>(p.bases.size());
    std::vector<float> y(std::size_t{p.rows} * targets);
    for (std::size_t i = 0; i < y.size(); ++i)
      y[i] = woods.predict(&x[i / targets * p.features], i % targets);
    const auto scratch = static_cast<std::size_t>(
        std::min(p.rows, block_rows(p.features, targets)) * scratch_row_bytes(p.features, targets));
    const KernelCase test{
        kernels::forest_f32,           serialize_params(p), {to_bytes(x)}, 0, scratch,
        "seed " + std::to_string(seed)};
    check_same(test, run_everywhere(test), {{}, to_bytes(y)}, "the definition");
  }
}

TEST_CASE("a forest with a cycle, a missing child or a feature out of range does not open") {
  const auto opens = [](std::uint32_t link, fb::Grove grove = {0, 1, 0}) {
    fb::ForestT p{.features = 2, .column_bits = kBits, .groves = {grove}, .bases = {0}};
    p.nodes.resize(10);
    p.nodes[0] = {0, link};
    Footprint footprint;
    return kernels::forest_f32.measure(serialize_params(p), footprint);
  };
  CHECK(opens(8 << kBits | 4));
  CHECK_FALSE(opens(0 << kBits | 4));
  CHECK_FALSE(opens(UINT32_MAX << kBits | 4));
  CHECK_FALSE(opens(9 << kBits | 4));
  CHECK_FALSE(opens(8 << kBits | 5));
  CHECK_FALSE(opens(8 << kBits | 0));
  CHECK_FALSE(opens(0, {3, 1, 0}));
  CHECK_FALSE(opens(0, {0, 1, 1}));
  CHECK_FALSE(opens(0, {0, 1, kWide}));
}

TEST_CASE("pairwise coupling finds the probabilities that the pairs came from") {
  const std::vector<float> p{0.1F, 0.4F, 0.2F, 0.3F};
  std::vector<float> pairs;
  for (std::size_t i = 0; i < p.size(); ++i) {
    for (std::size_t j = i + 1; j < p.size(); ++j) pairs.push_back(p[i] / (p[i] + p[j]));
  }
  const KernelCase test{kernels::softmax_pairs_f32,
                        serialize_params(fb::PairwiseCouplingT{.classes = 4}),
                        {to_bytes(pairs)},
                        3e-3F};
  check_same(test, run_everywhere(test), {{}, to_bytes(p)}, "the definition");
}

}  // namespace
}  // namespace ingot::testing
