// Asks the kernel catalogue why each step misses its tuned variant, and words the reasons.
#include "tools/report/tuning.h"

#include <algorithm>
#include <map>

#include "format/schema.h"
#include "host/print.h"
#include "host/target.h"
#include "kernels/catalog/catalog.h"
#include "tools/device/calls.h"

namespace ingot::tools {
namespace {

std::string_view sentence_for(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::kNone: break;
    case Obstacle::kNoVariant: return "only other kernels of its family are tuned";
    case Obstacle::kPacking: return "its second operand is not packed for the tuned kernel";
    case Obstacle::kScratch: return "it has too little scratch";
    case Obstacle::kLargeWindow: return "its window is too large";
    case Obstacle::kFewChannels: return "it has fewer than four channels";
    case Obstacle::kLstmExtras: return "it has peepholes or a layer normalisation";
    case Obstacle::kRounding: return "it rounds as ONNX does";
    case Obstacle::kLastBand: return "it takes a maximum, or is the last band of a sum";
  }
  return "";
}

// Totals for a group of untuned steps that have the same layer name, kernel and reason.
struct UntunedLayer {
  std::size_t first_step;
  std::size_t steps = 0;
  std::uint64_t work = 0;
};

}  // namespace

std::string_view why_untuned(const Plan& plan, std::size_t step) {
  const Target* target = find_known_target(plan.target());
  if (target == nullptr || (plan.step(step).has_shader && !target->is_bare_metal())) return {};
  const fb::Step& stored = at(plan.root().steps(), step);
  // The step's scratch is divided equally among its threads.
  const std::size_t scratch_bytes =
      stored.scratch() != nullptr
          ? stored.scratch()->bytes() / std::max<std::size_t>(stored.threads(), 1)
          : 0;
  return sentence_for(find_obstacle(entry_of(*plan.step(step).kernel), target->features,
                                    constant_bytes(plan.root(), *stored.params()).data(),
                                    scratch_bytes));
}

std::string describe_untuned(const Plan& plan, std::size_t most_layers) {
  std::map<std::array<std::string_view, 3>, std::size_t> positions;
  std::vector<UntunedLayer> layers;
  UntunedLayer all{};
  for (const StepCall& call : calls_of(plan)) {
    const std::size_t i = call.step;
    const std::string_view reason = why_untuned(plan, i);
    if (reason.empty()) continue;
    const auto [position, is_new] = positions.try_emplace(
        {plan.step(i).name, plan.step(i).kernel->name, reason}, layers.size());
    if (is_new) layers.push_back({i});
    for (UntunedLayer* total : {&layers[position->second], &all}) {
      total->steps += 1;
      total->work += call.work * call.times;
    }
  }
  if (layers.empty()) return {};

  const auto share_of = [&](const UntunedLayer& layer) {
    return fmt::format("{:.1f}%",
                       100 * static_cast<double>(layer.work) / static_cast<double>(plan.work()));
  };
  std::ranges::stable_sort(layers, std::greater(), &UntunedLayer::work);
  std::string text = fmt::format(
      "{} of {}, with {} of the work, will miss the tuned kernels of {}:\n", with_commas(all.steps),
      count_of(plan.step_count(), "step"), share_of(all), plan.target());
  for (const UntunedLayer& layer : std::span(layers).first(std::min(layers.size(), most_layers))) {
    const StepInfo step = plan.step(layer.first_step);
    text += fmt::format(
        "  {:>6}  step {}{} '{}' ({}): {}\n", share_of(layer), layer.first_step,
        layer.steps > 1 ? fmt::format(" and {} more of", with_commas(layer.steps - 1)) : "",
        printable(step.name), step.kernel->name, why_untuned(plan, layer.first_step));
  }
  if (layers.size() > most_layers)
    text += fmt::format("  `ingot inspect` lists the other {}.\n",
                        with_commas(layers.size() - most_layers));
  return text;
}

}  // namespace ingot::tools
