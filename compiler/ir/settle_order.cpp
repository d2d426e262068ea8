// Sorts the runs from the last to the first, since each one's order follows from its readers'.
#include "compiler/ir/settle_order.h"

#include <algorithm>
#include <span>

namespace ingot {
namespace {

// Returns the length of the longest path that ends at each node, by its id.
std::vector<std::size_t> depths_of(const Values& live) {
  std::vector<std::size_t> depths(live.back()->id + 1);
  for (const Value node : live) {
    for (const Value input : node->inputs)
      depths[node->id] = std::max(depths[node->id], depths[input->id] + 1);
  }
  return depths;
}

// Appends `root` to `order`, after those nodes below it that are still `pending`. A node's deepest
// input goes first, so that no short branch waits in memory while a long one is computed.
void append_after_inputs(Value root, const std::vector<std::size_t>& depths,
                         std::vector<bool>& pending, Values& order) {
  struct Visit {
    Value node;
    bool has_its_inputs = false;
  };
  for (std::vector<Visit> stack{{root}}; !stack.empty();) {
    const auto [node, has_its_inputs] = stack.back();
    stack.pop_back();
    if (has_its_inputs) order.push_back(node);
    if (!pending[node->id]) continue;
    pending[node->id] = false;
    stack.push_back({node, true});
    const auto first = std::ssize(stack);
    for (auto input = node->inputs.rbegin(); input != node->inputs.rend(); ++input)
      stack.push_back({*input});
    std::ranges::stable_sort(stack.begin() + first, stack.end(), {},
                             [&](const Visit& visit) { return depths[visit.node->id]; });
  }
}

}  // namespace

Values in_settled_order(Values live, const Values& ends) {
  if (live.empty()) return live;
  const std::vector<std::size_t> depths = depths_of(live);
  const std::size_t ids = depths.size();
  // Uses are numbered backwards from the end of the graph, so a higher number is an earlier use.
  std::vector<std::size_t> first_use(ids);
  std::size_t uses = 0;
  const auto note_uses = [&](const Values& used) {
    for (auto each = used.rbegin(); each != used.rend(); ++each) {
      if ((*each)->id < ids) first_use[(*each)->id] = ++uses;
    }
  };
  note_uses(ends);

  std::vector<bool> pending(ids);
  Values order;
  for (auto end = live.end(); end != live.begin();) {
    auto begin = end - 1;
    while (begin != live.begin() && begin[-1]->name == (*begin)->name) --begin;
    const std::span<Value> run(begin, end);
    for (const Value node : run) pending[node->id] = true;
    std::ranges::sort(run, std::greater(), [&](Value node) { return first_use[node->id]; });
    order.clear();
    for (const Value node : run) append_after_inputs(node, depths, pending, order);
    std::ranges::copy(order, begin);
    for (auto node = order.rbegin(); node != order.rend(); ++node) note_uses((*node)->inputs);
    end = begin;
  }
  return live;
}

}  // namespace ingot
