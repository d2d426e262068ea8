// The arithmetic of sizes, and the nodes that compute and check them in a run.
#include "compiler/ops/size.h"

#include <ingot/kernels.h>

#include <algorithm>

#include "compiler/ir/constants.h"
#include "compiler/ir/view.h"
#include "compiler/ops/elementwise.h"
#include "compiler/ops/functions.h"
#include "compiler/program/lowering.h"
#include "kernels/control/control_generated.h"

namespace ingot {
namespace {

void require_in_int32(const Size& size) {
  require(size.low() >= -Size::kMost && size.high() <= Size::kMost,
          "it computes with a length that may be from {} to {}, which is out of range", size.low(),
          size.high());
}

std::int64_t quotient_rounded_down(std::int64_t a, std::int64_t b) {
  return a / b - (a % b < 0 ? 1 : 0);
}

}  // namespace

Size Size::unknown(Value x, std::int64_t low, std::int64_t high) {
  if (x->is_constant()) return x->tensor().integers()[0];
  if (low == high) return low;
  x->graph->control().has_lengths = true;
  const auto* known = x->as<op::Unknown>();
  if (known == nullptr || *known != op::Unknown{low, high})
    x = x->graph->add(op::Unknown{low, high}, {cast(reshape(x, {}), Type::kInt32)}, {Type::kInt32});
  Size size;
  size.terms_ = {{x, 1}};
  return size.find_range();
}

Size& Size::find_range() {
  std::erase_if(terms_, [](const Term& term) { return term.second == 0; });
  low_ = high_ = constant_;
  for (const auto& [node, factor] : terms_) {
    const op::Unknown& range = *node->as<op::Unknown>();
    require_in_int32(factor);
    low_ += factor * (factor > 0 ? range.low : range.high);
    high_ += factor * (factor > 0 ? range.high : range.low);
    require_in_int32(*this);
  }
  return *this;
}

Size Size::within(std::int64_t low, std::int64_t high) const {
  Size result = *this;
  result.low_ = std::clamp(low, low_, high_);
  result.high_ = std::clamp(high, result.low_, high_);
  return result.is_constant() ? Size(result.low_) : result;
}

std::int64_t Size::factor_of(const Size& other) const {
  if (other.terms_.empty()) return 0;
  const auto term = std::ranges::find(terms_, other.terms_[0].first, &Term::first);
  return term != terms_.end() ? term->second : 0;
}

Value Size::value(Graph& graph, Type type) const {
  const auto number = [&](std::int64_t x) {
    return cast(graph.add_constant(Tensor::of<std::int64_t>({}, {x})),
                is_constant() ? type : Type::kInt32);
  };
  Value sum = constant_ != 0 || is_constant() ? number(constant_) : nullptr;
  for (const auto& [node, factor] : terms_) {
    const Value term = factor == 1 ? node : multiply(node, number(factor));
    sum = sum != nullptr ? add(term, sum) : term;
  }
  return cast(sum, type);
}

Size Size::apply(const Function& function, const Size& a, const Size& b, std::int64_t low,
                 std::int64_t high) {
  Graph& graph = *(a.terms_.empty() ? b : a).terms_[0].first->graph;
  Values operands{a.value(graph), b.value(graph)};
  // One order for the operands makes a * b the same unknown as b * a.
  if (function != fn::kDiv) std::ranges::sort(operands, {}, &Node::id);
  return unknown(elementwise(function, operands), low, high);
}

Size operator+(const Size& a, const Size& b) {
  require_in_int32(a);
  require_in_int32(b);
  Size sum = a;
  sum.constant_ += b.constant_;
  for (const Size::Term& term : b.terms_) {
    const auto place = std::ranges::lower_bound(
        sum.terms_, term.first->id, {}, [](const Size::Term& own) { return own.first->id; });
    if (place != sum.terms_.end() && place->first == term.first) {
      place->second += term.second;
    } else {
      sum.terms_.insert(place, term);
    }
  }
  return sum.find_range().within(a.low_ + b.low_, a.high_ + b.high_);
}

Size operator*(const Size& a, const Size& b) {
  require_in_int32(a);
  require_in_int32(b);
  const auto [low, high] =
      std::minmax({a.low_ * b.low_, a.low_ * b.high_, a.high_ * b.low_, a.high_ * b.high_});
  if (!a.is_constant() && !b.is_constant()) return Size::apply(fn::kMul, a, b, low, high);
  Size product = a.is_constant() ? b : a;
  const std::int64_t factor = (a.is_constant() ? a : b).constant_;
  product.constant_ *= factor;
  for (Size::Term& term : product.terms_) term.second *= factor;
  return product.find_range().within(low, high);
}

Size operator/(const Size& a, const Size& b) {
  require(b.low_ >= 1, "it divides by a length that may be {}", b.low_);
  const std::int64_t low = quotient_rounded_down(a.low_, a.low_ < 0 ? b.low_ : b.high_);
  const std::int64_t high = quotient_rounded_down(a.high_, a.high_ < 0 ? b.high_ : b.low_);
  if (low == high) return low;
  const auto is_multiple = [&](const Size::Term& term) { return term.second % b.low_ == 0; };
  if (b.is_constant() && std::ranges::all_of(a.terms_, is_multiple)) {
    Size quotient = a;
    quotient.constant_ = quotient_rounded_down(a.constant_, b.low_);
    for (Size::Term& term : quotient.terms_) term.second /= b.low_;
    return quotient.find_range().within(low, high);
  }
  // The kernel rounds towards zero, so the dividend is first raised to at least zero.
  const std::int64_t lift = std::max<std::int64_t>(-low, 0);
  return Size::apply(fn::kDiv, a + b * lift, b, low + lift, high + lift) - lift;
}

Size smaller_of(const Size& a, const Size& b) {
  if (a.high_ <= b.low_) return a;
  if (b.high_ <= a.low_) return b;
  const Size excess = a - b;
  if (excess.high_ <= 0 || excess.low_ >= 0) return excess.high_ <= 0 ? a : b;
  return Size::apply(fn::kMin, a, b, std::min(a.low_, b.low_), std::min(a.high_, b.high_));
}

Size larger_of(const Size& a, const Size& b) {
  if (a.high_ <= b.low_) return b;
  if (b.high_ <= a.low_) return a;
  const Size excess = a - b;
  if (excess.high_ <= 0 || excess.low_ >= 0) return excess.high_ <= 0 ? b : a;
  return Size::apply(fn::kMax, a, b, std::max(a.low_, b.low_), std::max(a.high_, b.high_));
}

std::optional<Shape> constants_in(const Sizes& sizes) {
  if (!std::ranges::all_of(sizes, &Size::is_constant)) return std::nullopt;
  Shape numbers(sizes.size());
  std::ranges::transform(sizes, numbers.begin(), &Size::low);
  return numbers;
}

Size checked(Graph& graph, const Size& x, const Size& low, const Size& high) {
  const Size above = x - low;
  const Size below = high - x;
  require(above.high() >= 0, "it needs a length of at least {}, and has at most {}", low.low(),
          x.high());
  require(below.high() >= 0, "it needs a length of at most {}, and has at least {}", high.high(),
          x.low());
  if (above.low() < 0 || below.low() < 0) {
    Values inputs{x.value(graph), low.value(graph), high.value(graph)};
    if (graph.control().turn != nullptr) inputs.push_back(graph.control().turn);
    graph.control().checks.push_back(
        graph.add(op::CheckLength{}, std::move(inputs), {Type::kInt32}));
  }
  return x.within(low.low(), high.high());
}

void require_format_2(const Graph& graph, std::string_view feature) {
  require(graph.control().policy.is_allowed,
          "{}, which format 1 cannot express; leave out --format", feature);
}

void op::Unknown::lower(Lowering& to, const Node& node) {
  to.set_access(&node, to.access(node.inputs[0]));
}

void op::CheckLength::lower(Lowering& to, const Node& node) {
  Operands inputs = to.inputs_of(node);
  inputs.resize(3);
  Step& step = to.add_step(node, kernels::control_check, serialize_params(fb::LengthCheckT{}),
                           std::move(inputs), Precision::kMoves);
  step.can_fail = step.is_check = true;
}

}  // namespace ingot
