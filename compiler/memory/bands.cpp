// Chooses the chains of a program by dynamic programming.
//
// An option is one way to run some consecutive steps: a single step whole, or a chain at one height
// of band. A choice covers every step with exactly one option. The choice's arena is the maximum
// over its options, and its cost is their sum. One pass over the options finds the best choice for
// each prefix of the steps. Suppose that a program of three steps has these options:
//
//   option   steps   runs as           bytes   added instructions
//   A        0       whole               900        0
//   B        1       whole              1200        0
//   C        2       whole               500        0
//   D        0, 1    bands of 1 row      600     9000
//   E        0, 1    bands of 3 rows     700     3000
//   F        1, 2    bands of 2 rows     650     2000
//
// `cheapest_within` gives A + B + C for 1200 bytes, A + F for 900 bytes, and E + C for 700 bytes.
// `least_bytes` is 600, from D + C. If a choice may add only 2500 instructions, it is 900.
#include "compiler/memory/bands.h"

#include <ranges>

#include "base/expect.h"
#include "compiler/memory/lifetimes.h"

namespace ingot {
namespace {

// Returns the maximum number of steps in a chain. The time to estimate all chains is proportional
// to the program's number of bands times the square of that maximum, so a large program gets
// shorter chains.
std::size_t longest_chain(const ChainContext& context) {
  constexpr std::size_t kEffort = 20'000'000;
  std::size_t bands = 0;
  for (const Step& step : context.program.steps)
    bands += step.rows ? std::min(step.rows->count(), context.most_bands) : 0;
  std::size_t length = 96;
  while (length > 4 && bands * length * length > kEffort) --length;
  return length;
}

}  // namespace

BandChooser::BandChooser(const Program& program, std::size_t word_bytes, const Limits& limits)
    : context_(program, word_bytes), most_cost_(limits.most_cost) {
  const Lifetimes lifetimes = find_lifetimes(program);
  const std::size_t longest = longest_chain(context_);
  for (std::size_t first = 0; first < program.steps.size(); ++first) {
    std::size_t unbanded = lifetimes.during[first + 1];
    options_.push_back({{first, first + 1, 0}, {unbanded, unbanded}, 0});
    for (Chain chain(context_, first); chain.end() - first < longest && chain.extend();) {
      unbanded = std::max(unbanded, lifetimes.during[chain.end()]);
      if (unbanded <= limits.enough_bytes) continue;
      const auto in_all = [&](std::int64_t bytes) {
        return static_cast<std::size_t>(std::max<std::int64_t>(
            static_cast<std::int64_t>(lifetimes.after[chain.end()]) + bytes, 0));
      };
      const Range heights = chain.useful_heights();
      for (std::uint32_t height = heights.begin; height < heights.end; height += (height + 1) / 2) {
        if (chain.least_cost(height) > most_cost_) continue;
        const Chain::Estimate estimate = chain.estimate(height);
        const Option option{
            {first, chain.end(), height},
            {in_all(estimate.bytes_with_any_overlap), in_all(estimate.bytes_with_input_overlap)},
            estimate.cost};
        if (option.bytes[0] >= unbanded) break;
        if (option.cost <= most_cost_) options_.push_back(option);
      }
    }
  }
}

std::size_t BandChooser::least_bytes(Overlap overlap) const {
  const auto costs_too_much = [&](std::size_t bytes) {
    return cheapest_within(bytes, overlap).cost > most_cost_;
  };
  const std::size_t least = least_bytes_at_any_cost(overlap);
  if (!costs_too_much(least)) return least;
  // A binary search works, because the cost never rises as the arena grows, and is zero for an
  // arena that is large enough.
  return *std::ranges::partition_point(std::views::iota(least, std::size_t{1} << 48),
                                       costs_too_much);
}

std::size_t BandChooser::least_bytes_at_any_cost(Overlap overlap) const {
  // `least[i]` is the smallest estimated arena in which the first i steps can run.
  std::vector<std::size_t> least(context_.program.steps.size() + 1, SIZE_MAX);
  least[0] = 0;
  for (const Option& option : options_) {
    const std::size_t bytes = option.bytes.at(static_cast<std::size_t>(overlap));
    least[option.chain.end] =
        std::min(least[option.chain.end], std::max(least[option.chain.first], bytes));
  }
  return least.back();
}

BandChooser::Choice BandChooser::cheapest_within(std::size_t bytes, Overlap overlap) const {
  // `best[i]` holds the lowest cost of running the first i steps within `bytes`, and the last
  // option of the choice that has this cost.
  std::vector<std::pair<std::uint64_t, const Option*>> best(context_.program.steps.size() + 1,
                                                            {UINT64_MAX, nullptr});
  best[0].first = 0;
  for (const Option& option : options_) {
    const std::uint64_t before = best[option.chain.first].first;
    if (before != UINT64_MAX && option.bytes.at(static_cast<std::size_t>(overlap)) <= bytes &&
        before + option.cost < best[option.chain.end].first)
      best[option.chain.end] = {before + option.cost, &option};
  }
  expect(best.back().first != UINT64_MAX);
  Choice choice{.cost = best.back().first};
  for (const Option* option = best.back().second; option != nullptr;
       option = best[option->chain.first].second) {
    if (option->chain.height != 0) choice.chains.push_back(option->chain);
  }
  std::ranges::reverse(choice.chains);
  return choice;
}

Program BandChooser::apply(const Choice& choice) const {
  const Program& whole = context_.program;
  Program result{.buffers = whole.buffers,
                 .inputs = whole.inputs,
                 .outputs = whole.outputs,
                 .threads = whole.threads,
                 .step_cost = whole.step_cost,
                 .keeps_inputs = whole.keeps_inputs};
  std::size_t next = 0;
  const auto keep_until = [&](std::size_t end) {
    for (; next < end; ++next) result.steps.push_back(whole.steps[next]);
  };
  for (const Banding& banding : choice.chains) {
    keep_until(banding.first);
    Chain chain(context_, banding.first);
    while (chain.end() < banding.end) expect(chain.extend());
    chain.emit(banding.height, result);
    next = banding.end;
  }
  keep_until(whole.steps.size());
  return result;
}

}  // namespace ingot
