// Expands a plan's repeats of bands, and counts the turns of its loops.
#include "tools/device/calls.h"

#include "kernels/control/cursor.h"
#include "kernels/entry/entry.h"

namespace ingot::tools {
namespace {

StepCall call_of(const Plan& plan, std::uint32_t index, const fb::Band* band,
                 Footprint& footprint) {
  const fb::Step& step = at(plan.root().steps(), index);
  const std::span<const fb::Operand> inputs = span_of(step.inputs());
  StepCall call{index,
                band != nullptr ? params_of_band(plan.root(), *band)
                                : constant_bytes(plan.root(), *step.params()),
                {inputs.begin(), inputs.end()},
                *step.output()};
  plan.step(index).kernel->measure(call.params, footprint = {});
  call.work = footprint.work.value();
  if (band == nullptr) return call;
  call.output = shifted(call.output, band->output_shift(), footprint.output);
  for (std::size_t i = 0; i < inputs.size(); ++i)
    call.inputs[i] = shifted(inputs[i], shift_of_input(*band, i), footprint.inputs.at(i));
  return call;
}

}  // namespace

std::vector<StepCall> calls_of(const Plan& plan) {
  std::vector<StepCall> calls;
  Footprint footprint;
  for (std::uint32_t i = 0; i < plan.step_count(); ++i) {
    if (at(plan.root().steps(), i).to_end() != 0) continue;
    const StepCall own = call_of(plan, i, nullptr, footprint);
    const Jump jump = footprint.jump;
    if (jump.rules == &kBandRules) {
      const fb::Bands& table = bands_ending_at(plan.root(), i);
      for (std::uint32_t turn = 0; const std::uint8_t index : *table.order()) {
        const fb::Band& band = at(table.bands(), index);
        calls.emplace_back(call_of(plan, i - band.to_end(), &band, footprint)).turn = turn++;
        calls.push_back(own);
      }
      continue;
    }
    calls.push_back(own);
    for (auto call = calls.rbegin();
         jump.rules != nullptr && call != calls.rend() && call->step >= i - jump.steps; ++call)
      call->times = saturating_product(call->times, jump.most_turns);
  }
  return calls;
}

}  // namespace ingot::tools
