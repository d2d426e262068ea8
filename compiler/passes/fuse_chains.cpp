// Joins consecutive float elementwise functions on large tensors into one `op::Chain`, which makes
// a single pass over memory:
//
//   sigmoid(add(mul(x, a), b))  ->  chain(x, a, b) with the links mul, add, sigmoid
#include <algorithm>
#include <cstring>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"
#include "kernels/elementwise/chain.h"

namespace ingot {
namespace {

using kernels::elementwise::kFirstConstant;
using kernels::elementwise::kRunning;

// The functions that a chain supports, in the order of `fb::Function`.
constexpr std::array kFunctions{
    fn::kAdd,       fn::kSub, fn::kMul,  fn::kDiv, fn::kMin, fn::kMax,     fn::kClamp, fn::kPrelu,
    fn::kHardSwish, fn::kAbs, fn::kSqrt, fn::kExp, fn::kLog, fn::kSigmoid, fn::kTanh,  fn::kErf};
// A smaller tensor stays in the first-level cache between steps, so fusing would gain nothing.
constexpr std::int64_t kLeastElements = 8192;
constexpr std::size_t kMostLinks = 16;

// Returns whether `f` is one of the transcendental functions, whose results differ slightly between
// machines.
bool is_approximate(const Function& f) {
  return std::ranges::count(std::span(kFunctions).last(5), f) != 0;
}

// Returns whether `f` can magnify a small relative error in its input. Such a function may not
// follow an approximate one in a chain, because the self-test sees only a chain's inputs and
// output.
bool may_magnify(const Function& f) {
  return is_approximate(f) || f == fn::kAdd || f == fn::kSub || f == fn::kHardSwish;
}

struct Builder {
  // Appends `node` to the chain, and returns false if it cannot be appended. `running` is the input
  // of `node` that the chain has computed so far, or null for the first link.
  bool append(Value node, Value running) {
    const auto* op = node->as<op::Elementwise>();
    if (op == nullptr || node->element() != Type::kFloat32 || chain.links.size() == kMostLinks)
      return false;
    const auto* function = std::ranges::find(kFunctions, op->function);
    const auto approximates = [](const op::Chain::Link& link) {
      return is_approximate(kFunctions.at(link.function));
    };
    if (function == kFunctions.end() ||
        (may_magnify(*function) && std::ranges::any_of(chain.links, approximates)))
      return false;
    op::Chain::Link& link =
        chain.links.emplace_back(static_cast<std::uint8_t>(function - kFunctions.begin()));
    for (std::size_t i = 0; i < node->inputs.size(); ++i)
      link.arguments.at(i) = node->inputs[i] == running ? kRunning : argument_for(node->inputs[i]);
    chain.precision = std::max(chain.precision, function->precision);
    return inputs.size() <= kRunning;
  }

  std::uint8_t argument_for(Value x) {
    if (x->is_constant() && x->count() == 1) {
      std::memcpy(&chain.constants.emplace_back(), x->data->data(), sizeof(float));
      return static_cast<std::uint8_t>(kFirstConstant + chain.constants.size() - 1);
    }
    if (std::ranges::count(inputs, x) == 0) inputs.push_back(x);
    return static_cast<std::uint8_t>(std::ranges::find(inputs, x) - inputs.begin());
  }

  op::Chain chain;
  Values inputs;
};

}  // namespace

void fuse_chains(Graph& graph) {
  graph.rewrite([&](Value node) -> Value {
    if (node->count() < kLeastElements) return nullptr;
    for (const Value x : node->inputs) {
      if (x->shape() != node->shape() || !graph.has_one_use(x)) continue;
      const auto* before = x->as<op::Chain>();
      Builder builder = before != nullptr ? Builder{*before, x->inputs} : Builder();
      if ((before != nullptr || builder.append(x, nullptr)) && builder.append(node, x))
        return graph.add(builder.chain, builder.inputs, node->type);
    }
    return nullptr;
  });
}

}  // namespace ingot
