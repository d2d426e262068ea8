// Splits a plan into segments, places barriers, and finds the step that produces each input.
#include "runtime/vulkan/schedule.h"

#include <algorithm>

#include "format/schema.h"

namespace ingot::vulkan {
namespace {

std::uint32_t end_of(const fb::Operand& operand) { return operand.offset() + operand.bytes(); }

// Returns true if `a` and `b` touch a common 32-bit word. Shaders access whole words, so operands
// can conflict even if they share no byte.
bool share_a_word(const fb::Operand& a, const fb::Operand& b) {
  return a.region() == b.region() && a.offset() / 4 * 4 < end_of(b) &&
         b.offset() / 4 * 4 < end_of(a);
}

bool covers(const fb::Operand& whole, const fb::Operand& part) {
  return whole.region() == part.region() && whole.offset() <= part.offset() &&
         end_of(part) <= end_of(whole);
}

bool reads(const ScheduledStep& step, const fb::Operand& operand) {
  return std::ranges::any_of(
      step.inputs, [&](const fb::Operand& input) { return share_a_word(input, operand); });
}

bool writes_state(const ScheduledStep& step) { return step.output.region() == fb::Region::State; }

// Returns true if steps `a` and `b` need a barrier between them. Besides real hazards, this
// includes the case in which one step writes to the state buffer and the other to the arena buffer.
// The validation layer tracks only whole buffers, so it would report a race between a step that
// writes a buffer and any step that only reads that buffer.
bool conflict(const ScheduledStep& a, const ScheduledStep& b) {
  return share_a_word(a.output, b.output) || reads(a, b.output) || reads(b, a.output) ||
         writes_state(a) != writes_state(b);
}

fb::Operand cut(const fb::Operand& operand, const Extent& extent) {
  return {operand.offset(), static_cast<std::uint32_t>(extent.bytes()), operand.region()};
}

void measure(const Plan& plan, const fb::Step& step, ScheduledStep& scheduled) {
  Footprint footprint;
  plan.kernel(step.kernel())->measure(constant_bytes(plan.root(), *step.params()), footprint);
  for (std::size_t i = 0; i < step.inputs()->size(); ++i)
    scheduled.inputs[i] = cut(at(step.inputs(), i), footprint.inputs[i]);
  scheduled.output = cut(*step.output(), footprint.output);
  if (footprint.leaves_gaps()) scheduled.inputs.back() = scheduled.output;
}

void place_barriers(std::span<ScheduledStep> segment) {
  auto unordered = segment.begin();
  for (auto step = segment.begin(); step != segment.end(); ++step) {
    step->needs_barrier = std::any_of(
        unordered, step, [&](const ScheduledStep& earlier) { return conflict(earlier, *step); });
    if (step->needs_barrier) unordered = step;
  }
}

void find_producers(std::span<ScheduledStep> steps, std::uint32_t index) {
  ScheduledStep& step = steps[index];
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    if (!is_writable(step.inputs[i])) {
      step.upload_from[i] = UINT32_MAX;
      continue;
    }
    std::uint32_t from = index;
    while (from > step.segment.begin && !covers(steps[from - 1].output, step.inputs[i])) --from;
    step.upload_from[i] = from;
  }
}

}  // namespace

void schedule(const Plan& plan, std::span<ScheduledStep> steps) {
  for (std::uint32_t begin = 0; begin < steps.size();) {
    Range segment{begin, begin};
    while (segment.end < steps.size() && plan.step(segment.end).has_shader) ++segment.end;
    steps[begin].segment = segment;
    for (std::uint32_t i = segment.begin; i < segment.end; ++i) {
      steps[i].segment = segment;
      measure(plan, at(plan.root().steps(), i), steps[i]);
      find_producers(steps, i);
    }
    place_barriers(steps.subspan(segment.begin, segment.size()));
    begin = std::max(segment.end, begin + 1);
  }
}

}  // namespace ingot::vulkan
