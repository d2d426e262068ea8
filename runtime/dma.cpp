// Starts a plan's prefetches through the application's hook, and decides when to wait for them.
#include <ingot/dma.h>

#include <algorithm>

#include "format/schema.h"
#include "kernels/entry/entry.h"

namespace ingot {
namespace {

// `Plan::open` has checked the operands, but not that the step is the copy that it claims to be.
bool is_prefetch(const fb::Step& step) {
  return step.prefetches() && step.to_end() == 0 && step.inputs()->size() == 1 &&
         at(step.inputs(), 0).region() == fb::Region::Constants &&
         at(step.inputs(), 0).bytes() == step.output()->bytes();
}

// Returns true if step `index` may run while `destination` is written. The operands of a step in a
// repeat of bands move, and a step that steers the run may end it, so neither may.
bool may_run_beside(const Plan& plan, std::uint32_t index, const fb::Operand& destination) {
  const fb::Step& step = at(plan.root().steps(), index);
  const auto touches = [&](const fb::Operand& operand) { return overlap(operand, destination); };
  return step.to_end() == 0 && !plan.step(index).kernel->name.starts_with("control_") &&
         !touches(*step.output()) && (step.scratch() == nullptr || !touches(*step.scratch())) &&
         std::ranges::none_of(span_of(step.inputs()), touches);
}

}  // namespace

std::uint32_t Dma::take_copies(Runner& runner, Range steps) {
  const Plan& plan = runner.plan();
  for (; steps.begin < steps.end; ++steps.begin) {
    const fb::Step& step = at(plan.root().steps(), steps.begin);
    if (!is_prefetch(step)) break;
    finish();
    pending_ = step.output();
    start_(context_, runner.write(*pending_).data(), runner.read(at(step.inputs(), 0)).data(),
           pending_->bytes());
  }
  // The runner does not call again after the last of `steps`.
  if (pending_ != nullptr && (steps.size() <= 1 || !may_run_beside(plan, steps.begin, *pending_)))
    finish();
  return steps.begin;
}

void Dma::finish() {
  if (std::exchange(pending_, nullptr) != nullptr) wait_(context_);
}

}  // namespace ingot
