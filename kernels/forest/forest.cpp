// The kernel that evaluates an ensemble of decision trees.
//
// A walk from a root to a leaf picks each child without branching, and eight trees are walked side
// by side so that their load latencies overlap. SIMD gathers would be no faster, so there is no
// SIMD variant. The tuned variant for application CPUs only uses scratch to process rows in blocks.
#include "kernels/entry/entry.h"
#include "kernels/forest/forest_generated.h"
#include "kernels/forest/layout.h"
#include "kernels/forest/variants.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::forest {
namespace {

// The lowest and highest ranks. A leaf tests column 0, which always has the rank `kLowest`. That
// rank is never above a node's value, so a walk that has reached a leaf stays there.
constexpr std::uint32_t kLowest = 0;
constexpr std::uint32_t kHighest = UINT32_MAX;

std::uint32_t rank_of(float x, std::uint32_t rank_of_nan) {
  const bool is_nan = (std::bit_cast<std::int32_t>(x) & INT32_MAX) > kInfinityKey;
  return is_nan ? rank_of_nan : rank_of_key(key_of(x));
}

class Trees {
 public:
  explicit Trees(const fb::Forest& p)
      : nodes_(span_of(p.nodes()).data()),
        leaves_(span_of(p.leaves())),
        bits_(p.column_bits()),
        targets_(p.bases()->size()) {}

  // Walks the trees of `grove` for one input row, and adds their leaf values to `sums`, which has
  // one element for each of `targets`. `rank_in(column)` returns the row's rank in that column.
  template <typename RankIn>
  void add(const fb::Grove& grove, RankIn rank_in, Range targets, double* sums) const {
    const bool is_wide = grove.target() == kWide;
    if (!is_wide && grove.target() - targets.begin >= targets.size()) return;
    const std::array<std::uint32_t, kGroveTrees> values = walk(grove, rank_in);
    if (!is_wide) {
      double sum = 0;
      for (const std::uint32_t value : values) sum += std::bit_cast<float>(value);
      sums[grove.target() - targets.begin] += sum;
      return;
    }
    const std::size_t last_row = leaves_.size() / targets_ - 1;
    for (const std::uint32_t value : values) {
      const float* leaf =
          &leaves_[std::min<std::size_t>(value, last_row) * targets_ + targets.begin];
      for (std::uint32_t i = 0; i < targets.size(); ++i) sums[i] += leaf[i];
    }
  }

 private:
  template <typename RankIn>
  std::array<std::uint32_t, kGroveTrees> walk(const fb::Grove& grove, RankIn rank_in) const {
    const fb::TreeNode* const nodes = nodes_;
    const std::uint32_t bits = bits_;
    const std::uint32_t mask = (1U << bits) - 1;
    std::array<std::uint32_t, kGroveTrees> at;
#pragma GCC unroll 8
    for (std::uint32_t i = 0; i < kGroveTrees; ++i) at[i] = grove.first_root() + i;
    // Stop as soon as every tree is at a leaf. In unbalanced trees, that is usually long before the
    // grove's full depth.
    for (std::uint32_t left = grove.depth(), moving = 1; left != 0 && moving != 0; --left) {
      moving = 0;
#pragma GCC unroll 8
      for (std::uint32_t& index : at) {
        const fb::TreeNode& node = nodes[index];
        moving |= node.link();
        index += (node.link() >> bits) + (rank_in(node.link() & mask) > node.value() ? 1 : 0);
      }
    }
#pragma GCC unroll 8
    for (std::uint32_t& index : at) index = nodes[index].value();
    return at;
  }

  const fb::TreeNode* nodes_;
  std::span<const float> leaves_;
  std::uint32_t bits_;
  std::uint32_t targets_;
};

// Predicts one row without using scratch. A feature's rank is recomputed each time a node tests it,
// and the targets are summed a few at a time on the stack.
void predict_row(const fb::Forest& p, const float* features, float* results) {
  const Trees trees(p);
  const auto rank_in = [features](std::uint32_t column) {
    // In an even column a NaN has the rank kHighest, and in an odd one kLowest.
    return column == 0 ? kLowest : rank_of(features[(column - 1) / 2], column % 2 - 1);
  };
  std::array<double, 16> sums;
  const Tiling parts{p.bases()->size(), sums.size()};
  for (std::uint32_t part = 0; part < parts.tiles(); ++part) {
    const Range targets = parts.items_of(part);
    std::copy_n(p.bases()->data() + targets.begin, targets.size(), sums.begin());
    for (const fb::Grove& grove : span_of(p.groves()))
      trees.add(grove, rank_in, targets, sums.data());
    for (std::uint32_t i = 0; i < targets.size(); ++i)
      results[targets.begin + i] = static_cast<float>(sums[i]);
  }
}

[[gnu::flatten]] void predict_block(const fb::Forest& p, std::size_t rows, const float* features,
                                    float* results, std::byte* scratch) {
  const Trees trees(p);
  const std::uint32_t targets = p.bases()->size();
  const std::uint32_t count = p.features();
  const std::size_t columns = 2 * std::size_t{count} + 1;
  auto* sums = reinterpret_cast<double*>(scratch);
  auto* ranks = reinterpret_cast<std::uint32_t*>(sums + rows * targets);
  for (std::size_t row = 0; row < rows; ++row) {
    std::copy_n(p.bases()->data(), targets, sums + row * targets);
    std::uint32_t* own = ranks + row * columns;
    own[0] = kLowest;
    for (std::uint32_t f = 0; f < count; ++f) {
      own[column_of(f, false)] = rank_of(features[row * count + f], kLowest);
      own[column_of(f, true)] = rank_of(features[row * count + f], kHighest);
    }
  }
  for (const fb::Grove& grove : span_of(p.groves())) {
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint32_t* own = ranks + row * columns;
      trees.add(
          grove, [own](std::uint32_t column) { return own[column]; }, {0, targets},
          sums + row * targets);
    }
  }
  for (std::size_t i = 0; i < rows * targets; ++i) results[i] = static_cast<float>(sums[i]);
}

// Returns whether every split node tests an existing feature, and has both of its children later in
// `nodes` and within bounds.
bool are_sound(std::span<const fb::TreeNode> nodes, std::uint32_t bits, std::uint32_t features) {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].link() == 0) continue;
    const std::uint32_t column = nodes[i].link() & ((1U << bits) - 1);
    const std::uint32_t distance = nodes[i].link() >> bits;
    if (column == 0 || (column - 1) / 2 >= features || distance == 0 ||
        distance >= nodes.size() - i - 1)
      return false;
  }
  return true;
}

struct Forest {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Forest>(params);
    if (p == nullptr || p->column_bits() >= 32 ||
        !are_sound(span_of(p->nodes()), p->column_bits(), p->features()))
      return false;
    const std::uint32_t targets = p->bases()->size();
    Count moves = Count(p->features()) + targets;
    for (const fb::Grove& grove : span_of(p->groves())) {
      const bool is_wide = grove.target() == kWide;
      if (std::uint64_t{grove.first_root()} + kGroveTrees > p->nodes()->size() ||
          (is_wide ? span_of(p->leaves()).size() < targets : grove.target() >= targets))
        return false;
      moves = moves + Count(kGroveTrees) * (Count(grove.depth()) + (is_wide ? targets : 1));
    }
    footprint.inputs[0] = Extent::of<float>(Count(p->rows()) * p->features());
    footprint.output = Extent::of<float>(Count(p->rows()) * targets);
    footprint.work = moves * p->rows();
    return true;
  }

  // Returns the number of rows to process as one block, or zero if the blocked variant cannot run
  // because the CPU has no such variant or the scratch is too small.
  static std::uint32_t rows_in_scratch(const Call& call, const fb::Forest& p) {
    if (!kHasVariants || !variant_takes(kVariants, call.isa, Problem::of(p, call.scratch.size())))
      return 0;
    return std::min(p.rows(), block_rows(p.features(), p.bases()->size()));
  }
  static Tiling tiling(const Call& call, const fb::Forest& p) {
    return {p.rows(), std::max<std::uint32_t>(rows_in_scratch(call, p), 1)};
  }
  static std::uint32_t count_tiles(const Call& call) {
    return tiling(call, params_of<fb::Forest>(call)).tiles();
  }

  // The walk needs every register, and spills more if it is inlined into a direct export's call.
  [[gnu::noinline]] static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Forest>(call);
    for (std::uint32_t tile = tiles.begin; tile < tiles.end; ++tile) {
      const Range rows = tiling(call, p).items_of(tile);
      const float* features = call.in<float>(0) + std::size_t{rows.begin} * p.features();
      float* results = call.out<float>() + std::size_t{rows.begin} * p.bases()->size();
      if (rows_in_scratch(call, p) != 0) {
        predict_block(p, rows.size(), features, results, call.scratch.data());
      } else {
        predict_row(p, features, results);
      }
    }
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels::forest

#include "kernels/forest/entries.def"
