// The pairwise coupling kernel, which turns pairwise probabilities into class probabilities.
#include "kernels/softmax/pairs.h"

#include "kernels/entry/entry.h"
#include "kernels/math/float_math.h"
#include "kernels/softmax/softmax_generated.h"

namespace ingot::kernels::softmax {
namespace {

constexpr std::uint32_t kMostSweeps = 100;

// Finds the class probabilities `p` that sum to 1 and minimise the quadratic form p' Q p. That form
// is the sum of (r(j, i) * p[i] - r(i, j) * p[j])^2 over all pairs of classes i and j.
class Coupling {
 public:
  Coupling(const float* pairs, std::uint32_t classes, float* p)
      : pairs_(pairs), classes_(classes), p_(p) {}

  void solve() {
    std::fill_n(p_, classes_, 1 / static_cast<float>(classes_));
    for (std::uint32_t sweep = 0; sweep < kMostSweeps && !has_settled(); ++sweep) {
      for (std::uint32_t i = 0; i < classes_; ++i) {
        const float change = (pqp() - qp(i)) / diagonal(i);
        p_[i] += change;
        for (std::uint32_t j = 0; j < classes_; ++j) p_[j] /= 1 + change;
      }
    }
  }

 private:
  // Returns the probability that class `i` beats class `j`.
  float r(std::size_t i, std::size_t j) const {
    const auto [first, second] = std::minmax(i, j);
    const float given = pairs_[first * (2 * classes_ - first - 1) / 2 + second - first - 1];
    return i < j ? given : 1 - given;
  }
  template <typename Term>
  float sum_but(std::uint32_t skipped, Term term) const {
    float sum = 0;
    for (std::uint32_t j = 0; j < classes_; ++j) sum += j != skipped ? term(j) : 0;
    return sum;
  }
  float diagonal(std::uint32_t i) const {
    return sum_but(i, [&](std::uint32_t j) { return r(j, i) * r(j, i); });
  }
  float qp(std::uint32_t i) const {
    return sum_but(i,
                   [&](std::uint32_t j) { return r(j, i) * (r(j, i) * p_[i] - r(i, j) * p_[j]); });
  }
  float pqp() const {
    return sum_but(classes_, [&](std::uint32_t i) { return p_[i] * qp(i); });
  }
  bool has_settled() const {
    const float mean = pqp();
    for (std::uint32_t i = 0; i < classes_; ++i) {
      if (simd::absolute(qp(i) - mean) >= 0.005F / static_cast<float>(classes_)) return false;
    }
    return true;
  }

  const float* pairs_;
  std::uint32_t classes_;
  float* p_;
};

std::uint64_t count_pairs(std::uint64_t classes) { return classes * (classes - 1) / 2; }

}  // namespace

bool Pairs::measure(std::span<const std::byte> params, Footprint& footprint) {
  const auto* p = verified<fb::PairwiseCoupling>(params);
  if (p == nullptr) return false;
  footprint.inputs[0] = Extent::of<float>(Count(p->rows()) * count_pairs(p->classes()));
  footprint.output = Extent::of<float>(Count(p->rows()) * p->classes());
  footprint.work = footprint.output.elements * p->classes() * p->classes() * kMostSweeps;
  return true;
}

std::uint32_t Pairs::count_tiles(const Call& call) {
  return params_of<fb::PairwiseCoupling>(call).rows();
}

Status Pairs::run(const Call& call, Range tiles) {
  const std::uint32_t classes = params_of<fb::PairwiseCoupling>(call).classes();
  const auto pairs = static_cast<std::size_t>(count_pairs(classes));
  for (std::size_t row = tiles.begin; row < tiles.end; ++row)
    Coupling(call.in<float>(0) + row * pairs, classes, call.out<float>() + row * classes).solve();
  return {};
}

}  // namespace ingot::kernels::softmax
