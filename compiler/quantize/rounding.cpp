// Gathers the covariance of a layer's inputs, factorises it, and rounds with feedback.
#include "compiler/quantize/rounding.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/rounding.h"

namespace ingot::quant {
namespace {

constexpr std::size_t kLargestPiece = 576;
// So many patches over all the runs are enough, and a layer with more gives only a sample.
constexpr std::size_t kWantedPatches = 1 << 14;
constexpr std::size_t kPatchesInAFlush = 64;

}  // namespace

std::vector<float> RoundedWeights::filters() const {
  std::vector<float> reals(codes.size());
  for (std::size_t i = 0; i < codes.size(); ++i)
    reals[i] = static_cast<float>(codes[i]) * scales[i / (codes.size() / scales.size())];
  return reals;
}

Moments::Moments(const Layer& layer, std::size_t runs)
    : patch_size_(layer.patch_size()), patches_in_a_run_(divide_up(kWantedPatches, runs)) {
  const std::size_t size = divide_up(layer.depth(), divide_up(layer.depth(), kLargestPiece));
  for (std::size_t group = 0; group < layer.groups; ++group) {
    for (std::size_t i = 0; i < layer.depth(); ++i) {
      if (i % size == 0) pieces_.push_back({group});
      const std::size_t k = i % layer.taps * layer.inputs + i / layer.taps;
      pieces_.back().weights.push_back(k);
      pieces_.back().inputs.push_back(layer.in_patch(group, k));
    }
  }
  for (Piece& piece : pieces_) {
    piece.sums.resize(piece.inputs.size());
    piece.products.resize(piece.inputs.size() * (piece.inputs.size() + 1) / 2);
  }
}

void Moments::add(const Layer& layer, const float* x) {
  const std::size_t pixels = layer.pixels();
  for (std::size_t i = 0; i < std::min(pixels, patches_in_a_run_); ++i, ++count_) {
    // Multiples of the golden ratio spread evenly.
    const std::uint64_t spread =
        std::uint64_t{static_cast<std::uint32_t>(count_ * 0x9E37'79B9)} * pixels >> 32;
    waiting_.resize(waiting_.size() + patch_size_);
    layer.copy_patch(x, pixels <= patches_in_a_run_ ? i : spread,
                     &waiting_[waiting_.size() - patch_size_]);
    if (waiting_.size() == kPatchesInAFlush * patch_size_) flush();
  }
}

void Moments::flush() {
  const std::size_t patches = waiting_.size() / patch_size_;
  std::vector<float> rows;
  for (Piece& piece : pieces_) {
    const std::size_t size = piece.inputs.size(), width = round_up(size, Block::kColumns);
    rows.assign(patches * width, 0);
    for (std::size_t patch = 0; patch < patches; ++patch) {
      for (std::size_t i = 0; i < size; ++i)
        piece.sums[i] += rows[patch * width + i] = waiting_[patch * patch_size_ + piece.inputs[i]];
    }
    for (std::size_t top = 0; top < size; top += Block::kRows) {
      for (std::size_t left = 0; left < top + Block::kRows; left += Block::kColumns) {
        Block block;
        block.add(&rows[top], 1, width, &rows[left], width, patches);
        for (std::size_t i = top; i < std::min(top + Block::kRows, size); ++i) {
          for (std::size_t j = left; j < std::min(left + Block::kColumns, i + 1); ++j)
            piece.products[i * (i + 1) / 2 + j] += block.at(i - top, j - left);
        }
      }
    }
  }
  waiting_.clear();
}

void Moments::finish() {
  if (!waiting_.empty()) flush();
  for (Piece& piece : pieces_) factorize(piece);
}

void Moments::factorize(Piece& piece) const {
  const std::size_t size = piece.inputs.size();
  const auto count = static_cast<double>(std::max<std::uint64_t>(count_, 1));
  const Piece old = std::exchange(piece, {piece.group});
  const auto covariance = [&](std::size_t i, std::size_t j) {
    return (old.products[std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j)] -
            old.sums[i] * old.sums[j] / count) /
           count;
  };
  // Rounding starts from the end, with the inputs that vary most, while others can still make up
  // for them.
  std::vector<std::size_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return covariance(i, i); });
  double mean_square = 0, variance = 0;
  for (const std::size_t i : order) {
    piece.weights.push_back(old.weights[i]);
    piece.sums.push_back(old.sums[i] / count);
    variance += covariance(i, i) / static_cast<double>(size);
    mean_square += old.products[i * (i + 3) / 2] / count / static_cast<double>(size);
  }
  // Damping keeps the weights from fitting what is only chance, above all if there were few
  // patches.
  const double damping =
      variance * (0.01 + static_cast<double>(size) / count / 4) + mean_square * 1e-5 + 1e-30;
  std::vector<double> lower(size * size), scaled(size);
  for (std::size_t i = 0; i < size; ++i) {
    double rest = covariance(order[i], order[i]) + damping;
    for (std::size_t j = 0; j < i; ++j) {
      scaled[j] = covariance(order[i], order[j]) -
                  std::inner_product(scaled.data(), scaled.data() + j, &lower[j * size], 0.0);
      lower[i * size + j] = scaled[j] / piece.diagonal[j];
      rest -= scaled[j] * lower[i * size + j];
      piece.lower.push_back(static_cast<float>(lower[i * size + j]));
    }
    piece.diagonal.push_back(std::max(rest, damping));
  }
}

RoundedWeights Moments::round(const Layer& layer, int bits,
                              std::span<const float> least_scales) const {
  const float lowest = bits == 4 ? -8 : -127, highest = bits == 4 ? 7 : 127;
  const std::vector<float> filters = layer.filters();
  const std::size_t depth = layer.depth(), pieces_in_a_group = pieces_.size() / layer.groups;
  RoundedWeights result{std::vector<std::int8_t>(filters.size()),
                        std::vector<float>(layer.channels()), std::vector<float>(layer.channels())};
  std::vector<std::int8_t> codes(depth);
  std::vector<float> owed(kLargestPiece);
  for (std::size_t n = 0; n < layer.channels(); ++n) {
    const std::span filter = std::span(filters).subspan(n * depth, depth);
    const auto [least, most] = std::ranges::minmax(filter);
    double least_loss = HUGE_VAL;
    // With so few steps, it pays to clip the largest weights.
    for (int percent = 100; percent >= (bits == 4 ? 51 : 100); percent -= 7) {
      const float scale =
          std::max(std::max(least / lowest, most / highest) * static_cast<float>(percent) / 100,
                   least_scales[n]);
      double loss = 0, shift = 0;
      for (const Piece& piece :
           std::span(pieces_).subspan(n / layer.outputs * pieces_in_a_group, pieces_in_a_group)) {
        std::ranges::fill(owed, 0.0F);
        for (std::size_t i = piece.weights.size(); i-- > 0;) {
          const float weight = filter[piece.weights[i]];
          const float code = std::clamp(std::rint((weight + owed[i]) / scale), lowest, highest);
          const float error = weight - code * scale;
          codes[piece.weights[i]] = static_cast<std::int8_t>(code);
          loss += piece.diagonal[i] * (error + owed[i]) * (error + owed[i]);
          shift += error * piece.sums[i];
          const float* const row = piece.lower.data() + i * (i - 1) / 2;
          for (std::size_t j = 0; j < i; ++j) owed[j] += row[j] * error;
        }
      }
      if (loss >= least_loss) continue;
      least_loss = loss;
      std::ranges::copy(codes, &result.codes[n * depth]);
      result.scales[n] = scale;
      result.shifts[n] = static_cast<float>(shift);
    }
  }
  return result;
}

}  // namespace ingot::quant
