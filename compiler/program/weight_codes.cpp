// Recovers the codes that a file stored its weights in, or rounds weights to new codes.
#include "compiler/program/weight_codes.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "compiler/ir/constants.h"
#include "kernels/math/float16.h"

namespace ingot {
namespace {

using enum fb::WeightCode;

// The number of weights that `--weights int4` gives one scale.
constexpr std::uint32_t kInt4Block = 32;
// Codes must save more than the parameters that describe them.
constexpr std::size_t kLeastSavedBytes = 128;

// A weight is (code - zero_point) * scale.
struct BlockScale {
  float scale;
  int zero_point = 0;
};

int lowest_code(fb::WeightCode code) { return code == Int4 ? -8 : -128; }

// Finds a scale of which every weight of a block is a whole multiple, exactly as float32 rounds it.
// The largest weight must then be one of the few multiples that the codes can span.
class ExactScales {
 public:
  explicit ExactScales(fb::WeightCode code) : lowest_(lowest_code(code)), steps_(-lowest_ - 1) {}

  std::optional<BlockScale> operator()(std::span<const float> block) {
    float largest = 0;
    for (const float weight : block) largest = std::max(largest, std::abs(weight));
    if (largest == 0) return BlockScale{0};
    // Most blocks have the same multiple as the one before.
    if (const auto found = with_steps(block, largest)) return found;
    for (steps_ = 1; steps_ < -2 * lowest_; ++steps_) {
      if (const auto found = with_steps(block, largest)) return found;
    }
    return std::nullopt;
  }

 private:
  std::optional<BlockScale> with_steps(std::span<const float> block, float largest) const {
    const auto nearest = std::bit_cast<std::int32_t>(largest / static_cast<float>(steps_));
    for (const int offset : {0, -1, 1, -2, 2}) {
      const auto scale = std::bit_cast<float>(nearest + offset);
      if (!std::isnormal(scale)) continue;
      float low = 0;
      float high = 0;
      const bool is_exact = std::ranges::all_of(block, [&](float weight) {
        const float steps = std::rint(weight / scale);
        low = std::min(low, steps);
        high = std::max(high, steps);
        return steps * scale == weight;
      });
      const auto limit = static_cast<float>(-lowest_);
      if (!is_exact || high - low >= 2 * limit) continue;
      if (low >= -limit && high < limit) return BlockScale{scale};
      if (high <= limit && low > -limit) return BlockScale{-scale};
      return BlockScale{scale, lowest_ - static_cast<int>(low)};
    }
    return std::nullopt;
  }

  int lowest_;
  int steps_;
};

float nearest_code(float weight, BlockScale scale, fb::WeightCode code) {
  const auto lowest = static_cast<float>(lowest_code(code));
  const float steps = scale.scale != 0 ? std::rint(weight / scale.scale) : 0;
  return std::clamp(steps + static_cast<float>(scale.zero_point), lowest, -lowest - 1);
}

// Tries scales that bring the block's extreme near the lowest code, and returns the one with the
// least squared error.
BlockScale best_int4_scale(std::span<const float> block) {
  const float extreme = std::ranges::max(block, {}, [](float weight) { return std::abs(weight); });
  BlockScale best{0};
  double least = HUGE_VAL;
  for (const float steps : {8.0F, 7.0F, 7.5F, 8.5F, 9.0F}) {
    const BlockScale scale{-extreme / steps};
    double error = 0;
    for (const float weight : block) {
      const double off = double{nearest_code(weight, scale, Int4)} * scale.scale - weight;
      error += off * off;
    }
    if (error < least) std::tie(best, least) = std::pair(scale, error);
  }
  return best;
}

BlockScale symmetric_int8_scale(std::span<const float> block) {
  return {std::abs(std::ranges::max(block, {}, [](float weight) { return std::abs(weight); })) /
          127};
}

// Codes each block with the scale that `choose` gives it, or fails if that gives none.
template <typename Choose>
std::optional<WeightCodes> code_in_blocks(const Filters& f, fb::WeightCode code, std::int64_t size,
                                          Choose choose) {
  const bool is_whole = size == StoredWeights::kWholeChannel || size >= f.depth;
  const auto block = is_whole ? round_up(f.depth, 2) : static_cast<std::uint32_t>(size);
  if (code == Int4 && block % 2 != 0) return std::nullopt;
  WeightCodes coded{code, f.depth, f.channels, block};
  std::vector<float> weights;
  for (std::size_t first = 0; first < f.depth; first += block) {
    for (std::size_t n = 0; n < f.channels; ++n) {
      weights.resize(std::min<std::size_t>(block, f.depth - first));
      for (std::size_t k = 0; k < weights.size(); ++k) weights[k] = f.at(first + k, n);
      const std::optional<BlockScale> scale = choose(weights);
      if (!scale) return std::nullopt;
      coded.codes.resize(std::size_t{f.depth} * f.channels);
      coded.scales.push_back(scale->scale);
      coded.zero_points.push_back(static_cast<std::int8_t>(scale->zero_point));
      std::ranges::transform(weights, &coded.codes[n * f.depth + first], [&](float weight) {
        return static_cast<std::int16_t>(nearest_code(weight, *scale, code));
      });
    }
  }
  if (std::ranges::count(coded.zero_points, 0) == std::ssize(coded.zero_points))
    coded.zero_points.clear();
  return coded;
}

// Fails if a weight is beyond the range of float16, or must be exact and is not.
std::optional<WeightCodes> code_as_float16(const Filters& f, bool must_be_exact) {
  WeightCodes coded{Float16, f.depth, f.channels, 2};
  coded.codes.reserve(std::size_t{f.depth} * f.channels);
  for (std::size_t n = 0; n < f.channels; ++n) {
    for (std::size_t k = 0; k < f.depth; ++k) {
      const auto half = static_cast<std::uint16_t>(kernels::halve(f.at(k, n)));
      if ((half & 0x7C00) == 0x7C00 ||
          (must_be_exact && kernels::coded::from_half(half) != f.at(k, n)))
        return std::nullopt;
      coded.codes.push_back(static_cast<std::int16_t>(half));
    }
  }
  return coded;
}

std::optional<WeightCodes> round_to(WeightType type, const Filters& f) {
  if (type == WeightType::kAsInModel || has_non_finite(f.weights)) return std::nullopt;
  // A short filter, such as a depthwise one, would save little in int4 beside its scale.
  std::optional<WeightCodes> coded =
      type == WeightType::kFloat16 ? code_as_float16(f, false)
      : type == WeightType::kInt4 && f.depth >= kInt4Block
          ? code_in_blocks(f, Int4, kInt4Block, best_int4_scale)
          : code_in_blocks(f, Int8, StoredWeights::kWholeChannel, symmetric_int8_scale);
  if (coded) coded->is_exact = false;
  return coded;
}

void keep_smaller(std::optional<WeightCodes>& best, std::optional<WeightCodes> other,
                  const Filters& f) {
  const std::size_t to_beat = best ? best->bytes() : f.weights->type.bytes();
  if (other && other->bytes() + (best ? 0 : kLeastSavedBytes) < to_beat) best = std::move(other);
}

}  // namespace

std::optional<Filters> Filters::of(const Node& product) {
  const std::optional<std::size_t> axis = product.op->weight_channel_axis();
  const Value weights = axis ? product.inputs[1] : nullptr;
  if (!axis || !weights->is_constant() || weights->element() != Type::kFloat32) return std::nullopt;
  const std::size_t matrix_rank = std::max<std::size_t>(*axis, 2);
  if (count_between(weights->shape(), 0, weights->rank() - matrix_rank) != 1) return std::nullopt;
  const std::int64_t channels = product.shape().back();
  return Filters{weights, static_cast<std::uint32_t>(weights->count() / channels),
                 static_cast<std::uint32_t>(channels), *axis == 1};
}

float Filters::at(std::size_t k, std::size_t channel) const {
  float weight = 0;
  const std::size_t index = has_channels_last ? k * channels + channel : channel * depth + k;
  std::memcpy(&weight, weights->data->data() + index * sizeof weight, sizeof weight);
  return weight;
}

std::size_t WeightCodes::bytes() const {
  return kernels::coded::MatrixShape{code, depth, channels}.column_bytes() * channels +
         sizeof(float) * scales.size() + zero_points.size();
}

Bytes WeightCodes::in_panels(std::uint32_t matrices) const {
  const kernels::coded::MatrixShape shape{code, depth, channels / matrices};
  Bytes bytes(shape.column_bytes() * channels + kernels::coded::kSpareBytes);
  for (std::uint32_t n = 0; n < channels; ++n) {
    const std::uint32_t column = n % shape.columns;
    std::byte* const top = &bytes[(n - column) * shape.column_bytes() + shape.offset(0, column)];
    const std::size_t line_bytes = shape.line_bytes(column);
    for (std::uint32_t k = 0; k < depth; ++k) {
      const auto bits = static_cast<std::uint16_t>(codes[std::size_t{n} * depth + k]);
      std::byte* const at = top + shape.line_of(k) * line_bytes;
      at[0] |= static_cast<std::byte>(code == Int4 ? (bits & 15U) << (k % 2 * 4) : bits);
      if (code == Float16) at[1] = static_cast<std::byte>(bits >> 8);
    }
  }
  return bytes;
}

std::optional<WeightCodes> find_exact_codes(const Filters& f) {
  const StoredWeights& stored = f.weights->graph->stored_weights();
  std::optional<WeightCodes> best;
  if (stored.wanted == WeightType::kFloat32 || !f.weights->graph->allows_format(2)) return best;
  for (const std::int64_t block : stored.blocks) {
    std::optional<WeightCodes> coded = code_in_blocks(f, Int4, block, ExactScales(Int4));
    keep_smaller(best, coded ? std::move(coded) : code_in_blocks(f, Int8, block, ExactScales(Int8)),
                 f);
  }
  if (stored.has_float16) keep_smaller(best, code_as_float16(f, true), f);
  return best;
}

std::optional<WeightCodes> choose_codes(const Filters& f) {
  const WeightType wanted = f.weights->graph->stored_weights().wanted;
  std::optional<WeightCodes> best = find_exact_codes(f);
  if (wanted != WeightType::kFloat32) keep_smaller(best, round_to(wanted, f), f);
  return best;
}

}  // namespace ingot
