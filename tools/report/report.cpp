// Works out a plan's tensor lifetimes, peak memory and flash breakdown for `Report`.
#include "tools/report/report.h"

#include <fmt/format.h>

#include <tuple>

#include <numeric>
#include "format/schema.h"
#include "host/byte_map.h"
#include "host/print.h"
#include "kernels/catalog/catalog.h"
#include "monitor/checks.h"
#include "tools/device/boards.h"
#include "tools/device/firmware.h"
#include "tools/files/plan_file.h"
#include "tools/report/instructions.h"
#include "tools/report/repeats.h"

namespace ingot::tools {
namespace {

bool is_in_arena(const fb::Operand& operand) { return operand.region() == fb::Region::Arena; }
std::size_t end_of(const fb::Operand& operand) {
  return std::size_t{operand.offset()} + operand.bytes();
}

// Returns the operands that count as the weights of step `index`: its constant inputs, and also its
// parameter block if the kernel keeps weights there, as a forest does with its nodes.
std::vector<const fb::Operand*> weights_of(const Plan& plan, std::size_t index) {
  const fb::Step& step = at(plan.root().steps(), index);
  std::vector<const fb::Operand*> weights;
  for (const fb::Operand* input : *step.inputs()) {
    if (input->region() == fb::Region::Constants) weights.push_back(input);
  }
  if (entry_of(*plan.step(index).kernel).group.has_weights_in_params)
    weights.push_back(step.params());
  return weights;
}

// Fills `report.steps`. To find each step's input shapes, it walks the steps in order and records
// the shape of the tensor that each byte of memory holds.
void describe_steps(Report& report, const std::vector<StepCall>& calls) {
  const Plan& plan = report.plan;
  std::map<fb::Region, ByteMap<Shape>> held;
  const auto hold = [&](const fb::Operand& operand, const Shape& shape) {
    held[operand.region()].assign(operand.offset(), end_of(operand), shape);
  };
  for (std::size_t i = 0; i < plan.input_count(); ++i)
    hold(*at(plan.root().inputs(), i).data(), shape_of(plan.input(i)));
  report.steps.resize(plan.step_count());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const StepCall& call = calls[i];
    StepReport own{.work = call.work, .instructions = estimate_instructions(plan, call)};
    for (const fb::Operand* weights : weights_of(plan, call.step))
      own.weight_bytes += weights->bytes();
    for (const fb::Operand& input : call.inputs) {
      held[input.region()].visit(
          input.offset(), input.offset() + std::size_t{1},
          [&](std::size_t, std::size_t, const Shape& shape) { own.input_shapes.push_back(shape); });
    }
    if (const std::optional<Part>& part = report.outline.parts[i]) {
      own.result = &report.outline.layers[part->layer];
      own.is_part = part->bytes != own.result->bytes;
    }
    if (own.result != nullptr || !own.input_shapes.empty())
      hold(call.output, own.result != nullptr ? own.result->source.shape : own.input_shapes[0]);
    if (report.outline.layers.empty()) own.input_shapes.clear();
    StepReport& row = report.steps[call.step];
    own.work += row.work;
    if (own.instructions) *own.instructions += row.instructions.value_or(0);
    row = std::move(own);
  }
}

// Liveness analysis of the arena: a range of bytes is live from the call that writes it to the last
// call that reads it. The times in the result are indices of `calls`.
std::vector<Lifetime> find_lifetimes(const Plan& plan, const Outline& outline,
                                     const std::vector<StepCall>& calls) {
  constexpr std::size_t kNoLayer = SIZE_MAX;
  struct Use {
    std::int64_t first;
    std::int64_t last;
    std::size_t layer = kNoLayer;
    std::int64_t origin = 0;  // The arena offset at which the first byte of `layer` would be.

    bool operator==(const Use&) const = default;
  };
  std::vector<Lifetime> lifetimes;
  ByteMap<Use> uses;
  const auto retire = [&](std::size_t begin, std::size_t end, const Use& use) {
    Lifetime* before = lifetimes.empty() ? nullptr : &lifetimes.back();
    if (before != nullptr && !before->is_scratch && before->end == begin &&
        before->first == use.first && before->last == use.last) {
      before->end = end;
    } else {
      lifetimes.push_back({begin, end, use.first, use.last});
    }
  };
  const auto read = [&](const fb::Operand& operand, std::int64_t step) {
    if (is_in_arena(operand))
      uses.visit(operand.offset(), end_of(operand),
                 [&](std::size_t, std::size_t, Use& use) { use.last = step; });
  };
  const auto write = [&](const fb::Operand& operand, const Use& next) {
    if (!is_in_arena(operand)) return;
    // The parts of a concatenation can interleave, so bytes that already belong to the same layer
    // stay live when another part is written.
    std::vector<std::tuple<std::size_t, std::size_t, Use>> kept;
    uses.visit(operand.offset(), end_of(operand), [&](std::size_t begin, std::size_t end, Use old) {
      if (old.layer != kNoLayer && old.layer == next.layer && old.origin == next.origin) {
        kept.emplace_back(begin, end, Use{old.first, next.last, old.layer, old.origin});
        return;
      }
      // Do not count the bytes twice when a step overwrites its input in place.
      old.last = std::min(old.last, next.first - 1);
      retire(begin, end, old);
    });
    uses.assign(operand.offset(), end_of(operand), next);
    for (const auto& [begin, end, use] : kept) uses.assign(begin, end, use);
  };

  for (const fb::Port* port : *plan.root().inputs()) write(*port->data(), {-1, -1});
  std::map<std::int64_t, RepeatInfo> ending_at;
  for (const RepeatInfo& repeat : repeats_of(plan)) ending_at[repeat.steps.end - 1] = repeat;
  std::int64_t now = 0;
  for (const StepCall& call : calls) {
    const fb::Step* step = &at(plan.root().steps(), call.step);
    for (const fb::Operand& input : call.inputs) read(input, now);
    // The next turn of a loop needs again whatever the body has read from before it.
    if (const auto loop = ending_at.find(call.step);
        loop != ending_at.end() && loop->second.most_turns > 1 && !loop->second.is_of_bands) {
      const std::int64_t first = now + 1 - loop->second.steps.size();
      uses.visit(0, plan.arena_bytes(), [&](std::size_t, std::size_t, Use& use) {
        if (use.first < first && use.last >= first) use.last = now;
      });
    }
    const std::optional<Part>& part = outline.parts[static_cast<std::size_t>(now)];
    write(call.output, {now, now, part ? part->layer : kNoLayer,
                        call.output.offset() - static_cast<std::int64_t>(part ? part->offset : 0)});
    if (const fb::Operand* scratch = step->scratch(); scratch != nullptr && is_in_arena(*scratch))
      lifetimes.push_back({scratch->offset(), end_of(*scratch), now, now, true});
    ++now;
  }
  for (const fb::Port* port : *plan.root().outputs()) read(*port->data(), now);
  if (!plan.consumes_inputs()) {
    for (const fb::Port* port : *plan.root().inputs()) read(*port->data(), now);
  }
  uses.visit(0, plan.arena_bytes(), retire);
  return lifetimes;
}

void add_live_bytes(Report& report, const std::vector<StepCall>& calls) {
  // The change in live bytes at each step. A decrease wraps around, but the running sum is correct.
  std::vector<std::size_t> changes(calls.size() + 3);
  for (const Lifetime& lifetime : report.lifetimes) {
    changes[static_cast<std::size_t>(lifetime.first + 1)] += lifetime.end - lifetime.begin;
    changes[static_cast<std::size_t>(lifetime.last + 2)] -= lifetime.end - lifetime.begin;
  }
  std::size_t live = changes[0];
  for (std::size_t i = 0; i < calls.size(); ++i) {
    live += changes[i + 1];
    if (live > report.steps[report.peak_step].live_bytes) report.peak_step = calls[i].step;
    std::size_t& most = report.steps[calls[i].step].live_bytes;
    most = std::max(most, live);
  }
}

// Turns the times of the lifetimes from calls into steps. The turns of a repeat of bands are spread
// evenly over its steps.
void count_time_in_steps(Report& report) {
  std::vector<std::int64_t> steps(report.steps.size() + 2);
  std::iota(steps.begin(), steps.end(), -1);
  const std::vector<RepeatInfo> repeats = repeats_of(report.plan);
  for (auto repeat = repeats.rbegin(); repeat != repeats.rend(); ++repeat) {
    if (!repeat->is_of_bands) continue;
    const Range own = repeat->steps;
    std::vector<std::int64_t> spread(2 * std::size_t{repeat->most_turns});
    for (std::size_t i = 0; i < spread.size(); ++i)
      spread[i] = static_cast<std::int64_t>(own.begin + i * own.size() / spread.size());
    steps.insert(steps.erase(steps.begin() + own.begin + 1, steps.begin() + own.end + 1),
                 spread.begin(), spread.end());
  }
  for (Lifetime& lifetime : report.lifetimes) {
    lifetime.first = steps[static_cast<std::size_t>(lifetime.first + 1)];
    lifetime.last = steps[static_cast<std::size_t>(lifetime.last + 1)];
  }
}

std::vector<FlashShare> share_out_flash(const Plan& plan) {
  const fb::Plan& root = plan.root();
  ByteMap<std::size_t> owners;
  std::vector<FlashShare> shares{
      {"weights", 0}, {"kernels' parameters", 0}, {"self-test's inputs", 0}};
  const auto own = [&](const fb::Operand* operand, std::size_t share) {
    if (operand != nullptr) owners.assign(operand->offset(), end_of(*operand), share);
  };
  for (std::size_t i = 0; plan.has_self_test() && i < plan.input_count(); ++i)
    own(at(root.self_test()->inputs(), i).data(), 2);
  for (std::size_t i = 0; i < plan.step_count(); ++i) {
    own(at(root.steps(), i).params(), 1);
    for (const fb::Operand* weights : weights_of(plan, i)) own(weights, 0);
  }
  owners.visit(0, root.constants()->size(),
               [&](std::size_t begin, std::size_t end, std::size_t share) {
                 shares[share].bytes += end - begin;
               });
  shares.push_back({"shaders", 0});
  for (std::size_t i = 0; i < flatbuffers::VectorLength(root.shaders()); ++i)
    shares.back().bytes += at(root.shaders(), i).code()->size() * sizeof(std::uint32_t);
  shares.push_back(
      {"outline, which --strip leaves out", flatbuffers::VectorLength(root.outline())});
  std::size_t rest = plan.bytes().size();
  for (const FlashShare& share : shares) rest -= std::min(rest, share.bytes);
  shares.push_back({"steps, names, fingerprints and padding", rest});
  std::erase_if(shares, [](const FlashShare& share) { return share.bytes == 0; });
  return shares;
}

BoardFit try_board(const Plan& plan, const Board& board) {
  BoardFit fit{std::string(board.name)};
  if (!board.is_bare_metal()) {
    fit.summary =
        fmt::format("It fits {}, which limits only by the memory that is free.", board.name);
    return fit;
  }
  const Firmware firmware(find_monitor(board));
  const Capacity capacity = firmware.capacity();
  fit.faults = find_misfits(plan, capacity);
  fit.summary =
      fit.faults.empty()
          ? fmt::format("It fits {}: {} of {} bytes of flash, and {} of {} bytes of RAM.",
                        board.name, with_commas(plan.bytes().size()),
                        with_commas(capacity.plan_bytes),
                        with_commas(monitor::GuardedMemory::needed_bytes(plan)),
                        with_commas(capacity.ram_bytes))
          : fmt::format("It does not fit {}: {}.", board.name, fmt::join(fit.faults, "; "));
  return fit;
}

}  // namespace

std::string StepReport::shapes() const {
  if (result == nullptr) return "";
  std::string text;
  for (const Shape& shape : input_shapes) text += to_string(shape) + " ";
  return fmt::format("{}-> {}{}", text, is_part ? "part of " : "",
                     describe(result->type(), result->source.shape));
}

Report::Report(const Plan& subject, std::string_view board)
    : plan(subject),
      outline(read_outline(plan)),
      flash(share_out_flash(plan)),
      pools(report_pools(plan)) {
  const std::vector<StepCall> calls = calls_of(plan);
  lifetimes = find_lifetimes(plan, outline, calls);
  describe_steps(*this, calls);
  add_live_bytes(*this, calls);
  count_time_in_steps(*this);
  if (!board.empty()) fit = try_board(plan, find_board(board));
}

}  // namespace ingot::tools
