// Checks that loops nest and count their turns, and that each band of a repeat is a valid step.
#include "runtime/repeats.h"

#include <algorithm>

#include "kernels/entry/entry.h"
#include "runtime/bounds.h"

namespace ingot {
namespace {

bool overwrites(const fb::Step& step, const fb::Operand& counter) {
  return overlap(*step.output(), counter) ||
         (step.scratch() != nullptr && overlap(*step.scratch(), counter));
}

// The step that ends a loop says where the loop begins, so this goes from the last step to the
// first.
bool measure_repeats(const Plan& plan, Count& work) {
  struct Loop {
    std::uint32_t first_step;
    const fb::Operand* counter;
    std::uint64_t turns;  // Over the whole run.
  };
  std::array<Loop, 1 + kMostNestedLoops> loops;
  Loop* inner = loops.data();
  *inner = {0, nullptr, 1};
  work = 0;
  const auto* steps = plan.root().steps();
  for (std::uint32_t i = steps->size(); i-- > 0;) {
    const fb::Step& step = at(steps, i);
    while (inner->first_step > i) --inner;
    for (const Loop* loop = inner; loop != loops.data(); --loop) {
      if (overwrites(step, *loop->counter)) return false;
    }
    Footprint footprint;
    plan.kernel(step.kernel())->measure(constant_bytes(plan.root(), *step.params()), footprint);
    const Jump jump = footprint.jump;
    if (step.to_end() != 0) return false;
    if (jump.rules == nullptr) {
      // A branch may not lead into the midst of a repeat of bands.
      const std::uint32_t landing = i + jump.steps + 2;
      if (jump.steps != 0 && landing < steps->size() && at(steps, landing).to_end() != 0)
        return false;
    } else if (jump.steps > i - inner->first_step || inner == &loops.back()) {
      return false;
    } else if (jump.rules->measure_bands != nullptr) {
      if (inner != loops.data() || !jump.rules->measure_bands(plan, i, work)) return false;
      i -= jump.steps;
      continue;
    } else {
      inner[1] = {i - jump.steps, step.output(), saturating_product(inner->turns, jump.most_turns)};
      ++inner;
    }
    work = work + footprint.work * inner->turns;
  }
  return true;
}

// Returns whether `band` is a valid call of `step`, and fills in its `footprint`.
bool measure_band(const Plan& plan, const fb::Step& step, const fb::Band& band,
                  Footprint& footprint) {
  const fb::Plan& root = plan.root();
  const Bounds bounds(root);
  if (!bounds.constant({band.params(), 0, fb::Region::Constants}, kParamsAlignment) ||
      !plan.kernel(step.kernel())->measure(params_of_band(root, band), footprint))
    return false;
  // Each external port and each pool has a buffer of its own, so a shift may not lead from one to
  // another. An operand that is unused is a null pointer, which may not be shifted at all.
  bool stays = true;
  const auto shift = [&](const fb::Operand& operand, std::int32_t bytes, const Extent& extent) {
    const fb::Operand moved = shifted(operand, bytes, extent);
    stays &= operand.region() == fb::Region::External
                 ? find_external(root, moved) == find_external(root, operand)
             : operand.region() == fb::Region::Arena
                 ? end_of_pool(root, moved.offset()) == end_of_pool(root, operand.offset())
                 : bytes == 0 || operand.region() != fb::Region::None;
    return moved;
  };
  std::array<fb::Operand, kMaxInputs> inputs;
  std::ranges::copy(span_of(step.inputs()), inputs.begin());
  for (std::size_t i = 0; i < kMaxInputs; ++i)
    inputs[i] = shift(inputs[i], shift_of_input(band, i), footprint.inputs[i]);
  const fb::Operand output = shift(*step.output(), band.output_shift(), footprint.output);
  return stays && operands_fit(inputs, output, step.scratch(), footprint, bounds);
}

bool measure_repeat_of_bands(const Plan& plan, std::uint32_t end, Count& work) {
  const auto* steps = plan.root().steps();
  const fb::Bands& table = bands_ending_at(plan.root(), end);
  const auto is_at_cursor = [&](std::uint32_t i) {
    return at(steps, i).output()->region() == fb::Region::Cursor;
  };
  if (end == table.steps() || !is_at_cursor(end)) return false;
  const std::uint32_t begin = end - table.steps() - 1;
  if (!is_at_cursor(begin) || plan.kernel(at(steps, begin).kernel())->name != "control_first_band")
    return false;
  for (std::uint32_t i = begin + 1; i < end; ++i) {
    if (at(steps, i).to_end() != end - i || overwrites(at(steps, i), cursor_operand()))
      return false;
  }
  const std::span<const std::uint8_t> order = span_of(table.order());
  for (std::uint32_t i = 0; i < std::min<std::uint32_t>(table.bands()->size(), 256); ++i) {
    const fb::Band& band = at(table.bands(), i);
    Footprint footprint;
    if (!measure_band(plan, at(steps, end - band.to_end()), band, footprint)) return false;
    work = work + (footprint.work + 1) * static_cast<std::uint64_t>(std::ranges::count(order, i));
  }
  return true;
}

}  // namespace

constinit const RepeatRules kLoopRules{measure_repeats, nullptr};
constinit const RepeatRules kBandRules{measure_repeats, measure_repeat_of_bands};

}  // namespace ingot
