// Fuses the stages of TFLite Micro's front end that hold a whole spectrum:
//
//   root(bank(power(fft(frames(x)))), the frames' shifts)  ->  analysis(x)
//
// That keeps one frame in RAM instead of all, and takes fewer steps and less code.
#include <bit>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {
namespace {

// The fused kernel is a single tile, so a step takes only a few frames. Many steps would cost
// flash.
constexpr std::int64_t kFramesInAStep = 8;
constexpr std::int64_t kMostFusedFrames = 128;

// Returns the first input of `node` if that is an `Op`.
template <typename Op>
Value fed_by(Value node) {
  return node != nullptr && !node->inputs.empty() && node->inputs[0]->is<Op>() ? node->inputs[0]
                                                                               : nullptr;
}

Value fuse_stages(Value root) {
  if (!root->is<op::Levels>() || root->rank() != 2) return nullptr;
  const Value sums = fed_by<op::Bank>(root);
  const Value spectra = fed_by<op::Fft>(fed_by<op::Power>(sums));
  const Value cut = fed_by<op::Frames>(spectra);
  if (cut == nullptr || cut->inputs.size() != 2) return nullptr;
  const op::Frames& framing = *cut->as<op::Frames>();
  const op::Fft& fft = *spectra->as<op::Fft>();
  const std::int64_t frames = root->shape()[0];
  if (framing.scaling != fb::Scaling::FrontEnd || fft.length != framing.size ||
      framing.hop > UINT16_MAX || fft.points > 2048 ||
      !std::has_single_bit(static_cast<std::uint64_t>(fft.points)) || frames > kMostFusedFrames ||
      root->shape()[1] > 512)
    return nullptr;

  const auto small = [](std::int64_t x) { return static_cast<std::uint16_t>(x); };
  op::Analysis analysis{{.size = small(framing.size),
                         .hop = small(framing.hop),
                         .shift = static_cast<std::uint8_t>(framing.shift),
                         .radices = fft.radices(Type::kInt16)}};
  for (const auto& [first, count] : sums->as<op::Bank>()->filters)
    analysis.params.filters.insert(analysis.params.filters.end(), {small(first), small(count)});
  Graph& graph = *root->graph;
  const Value table = graph.add_constant(fft.table(Type::kInt16));
  Values parts;
  for (std::int64_t first = 0; first < frames; first += kFramesInAStep) {
    const std::int64_t count = std::min(kFramesInAStep, frames - first);
    const std::int64_t levels = count * root->shape()[1];
    analysis.params.frames = small(count);
    const Value samples =
        slice(cut->inputs[0], 0, first * framing.hop, (count - 1) * framing.hop + framing.size);
    const Value all = graph.add(analysis, {samples, cut->inputs[1], table, sums->inputs[1]},
                                {Type::kUint32, {levels + 2 * fft.points + 1}});
    parts.push_back(slice(all, 0, 0, levels));
  }
  return reshape(concat(parts, 0), root->shape());
}

}  // namespace

void fuse_micro_stages(Graph& graph) { graph.rewrite(fuse_stages); }

}  // namespace ingot
