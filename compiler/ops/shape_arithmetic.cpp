// Evaluates shape arithmetic on sizes in place of numbers.
#include "compiler/ops/shape_arithmetic.h"

#include <algorithm>
#include <numeric>

#include "compiler/ir/refusals.h"
#include "compiler/ops/ops.h"

namespace ingot {
namespace {

// An element is empty if it depends on data.
using Elements = std::vector<std::optional<Size>>;

bool may_hold_sizes(Value x) {
  constexpr std::int64_t kMostElements = 64;
  const Type type = x->element();
  return (type == Type::kInt32 || type == Type::kInt64 || type == Type::kBool) &&
         x->count() <= kMostElements;
}

// Returns 1 if `a` is less than `b`, and otherwise 0.
Size is_less(const Size& a, const Size& b) {
  if (a.high() < b.low() || a.low() >= b.high()) return a.high() < b.low() ? 1 : 0;
  return smaller_of(larger_of(b - a, 0), 1);
}

std::optional<Size> apply_to_sizes(const Function& function, Type type, const Sizes& x) {
  if (function.name == fn::kCast.name) {
    if (type == Type::kBool) return is_less(x[0], 0) + is_less(0, x[0]);
    return x[0].low() >= INT32_MIN && x[0].high() <= INT32_MAX ? std::optional(x[0]) : std::nullopt;
  }
  if (function == fn::kAdd || function == fn::kSum) return x[0] + x[1];
  if (function == fn::kSub) return x[0] - x[1];
  if (function == fn::kMul || function == fn::kProd) return x[0] * x[1];
  if (function == fn::kMin || function == fn::kAnd) return smaller_of(x[0], x[1]);
  if (function == fn::kMax || function == fn::kOr) return larger_of(x[0], x[1]);
  if (function == fn::kClamp) return smaller_of(larger_of(x[0], x[1]), x[2]);
  if (function == fn::kNot) return 1 - x[0];
  if (function == fn::kLess) return is_less(x[0], x[1]);
  if (function == fn::kLessEqual) return 1 - is_less(x[1], x[0]);
  if (function == fn::kEqual) return 1 - is_less(x[0], x[1]) - is_less(x[1], x[0]);
  if (function == fn::kSelect)
    return !x[0].is_constant() ? x[2] + x[0] * (x[1] - x[2]) : x[x[0].low() != 0 ? 1 : 2];
  if (x.size() != 2 || x[0].low() < 0 || x[1].low() < 1) return std::nullopt;
  if (function == fn::kDiv) return x[0] / x[1];
  if (function == fn::kMod || function == fn::kRem)
    return (x[0] - x[0] / x[1] * x[1]).within(0, x[1].high() - 1);
  return std::nullopt;
}

class SizeReader {
 public:
  const Elements& read(Value x) {
    // The limit keeps a long chain of integer nodes, as in an unrolled loop, from taking long.
    constexpr std::size_t kMostNodes = 256;
    const auto [entry, is_new] = known_.try_emplace(x, static_cast<std::size_t>(x->count()));
    if (is_new && known_.size() <= kMostNodes) succeeds([&] { evaluate(x, entry->second); });
    return entry->second;
  }

 private:
  void evaluate(Value x, Elements& elements) {
    const auto* reduction = x->as<op::Reduce>();
    if (x->is_constant()) {
      std::ranges::copy(x->tensor().integers(), elements.begin());
    } else if (const auto* range = x->as<op::Unknown>()) {
      elements[0] = Size::unknown(x, range->low, range->high);
    } else if (x->inputs.empty() || !std::ranges::all_of(x->inputs, may_hold_sizes)) {
      return;
    } else if (x->is<op::Enter>()) {
      elements = read(x->inputs[0]);
    } else if (const Function* function = x->op->elementwise_function()) {
      std::vector<Elements> operands;
      for (const Value input : x->inputs)
        operands.push_back(moved(
            {input}, [&](const Values& places) { return broadcast_to(places[0], x->shape()); }));
      for (std::size_t i = 0; i < elements.size(); ++i) {
        Elements own;
        for (const Elements& operand : operands) own.push_back(operand.at(i));
        elements[i] = apply(*function, x->element(), own);
      }
    } else if (reduction != nullptr && x->count() == 1) {
      const Elements& terms = read(x->inputs[0]);
      elements[0] = std::accumulate(terms.begin() + 1, terms.end(), terms[0],
                                    [&](const auto& a, const auto& b) {
                                      return apply(reduction->function, x->element(), {a, b});
                                    });
    } else if (const auto picked = static_cast<std::ptrdiff_t>(x->op->picked_inputs(*x));
               picked != 0 && !x->is<op::Pool>()) {
      elements = moved({x->inputs.begin(), x->inputs.begin() + picked}, [&](Values places) {
        places.insert(places.end(), x->inputs.begin() + picked, x->inputs.end());
        return x->graph->add(x->op, std::move(places), {Type::kInt32, x->shape()});
      });
    }
  }

  static std::optional<Size> apply(const Function& function, Type type, const Elements& operands) {
    Sizes sizes;
    for (const std::optional<Size>& operand : operands) {
      if (!operand) return std::nullopt;
      sizes.push_back(*operand);
    }
    return apply_to_sizes(function, type, sizes);
  }

  // Returns the elements of `sources` as `move` rearranges them. It is applied to constants that
  // number those elements, and so folds. Throws if it does not.
  template <typename Move>
  Elements moved(const Values& sources, Move move) {
    Elements all;
    Values places;
    for (const Value source : sources) {
      std::vector<std::int32_t> numbers(static_cast<std::size_t>(source->count()));
      std::iota(numbers.begin(), numbers.end(), static_cast<std::int32_t>(all.size()));
      places.push_back(source->graph->add_constant(Tensor::of(source->shape(), numbers)));
      std::ranges::copy(read(source), std::back_inserter(all));
    }
    Elements result;
    for (const std::int64_t place : move(places)->tensor().integers())
      result.push_back(all.at(static_cast<std::size_t>(place)));
    return result;
  }

  std::map<Value, Elements> known_;
};

}  // namespace

std::optional<Sizes> find_sizes(Value x) {
  if (x->is_constant()) {
    const Shape numbers = x->tensor().integers();
    return Sizes(numbers.begin(), numbers.end());
  }
  if (!may_hold_sizes(x) || !x->graph->control().has_lengths) return std::nullopt;
  SizeReader reader;
  Sizes sizes;
  for (const std::optional<Size>& element : reader.read(x)) {
    if (!element) return std::nullopt;
    sizes.push_back(*element);
  }
  return sizes;
}

Sizes sizes_from(Value x) {
  if (std::optional<Sizes> sizes = find_sizes(x)) return *std::move(sizes);
  require(may_hold_sizes(x) && !is_bounded(x), "it takes sizes from {} {}", to_string(x->element()),
          to_string(x->shape()));
  // This leaves room for a few sums of such sizes.
  constexpr std::int64_t kWidest = Size::kMost / 8;
  const auto limit = static_cast<float>(kWidest);
  const Value clamped = reshape(clamp(widened(x), {-limit, limit}), {-1});
  Sizes sizes;
  SizeReader reader;
  for (const std::optional<Size>& element : reader.read(x))
    sizes.push_back(
        element ? *element
                : Size::unknown(slice(clamped, 0, std::ssize(sizes), 1), -kWidest, kWidest));
  return sizes;
}

Value settled(Value x) {
  const std::optional<Sizes> sizes = x->is_constant() ? std::nullopt : find_sizes(x);
  const std::optional<Shape> numbers = sizes ? constants_in(*sizes) : std::nullopt;
  return numbers ? cast(x->graph->add_constant(Tensor::of(x->shape(), *numbers)), x->element()) : x;
}

Value vector_of(Graph& graph, const Sizes& sizes, Type type) {
  if (const std::optional<Shape> numbers = constants_in(sizes))
    return cast(graph.add_constant(Tensor::of({std::ssize(sizes)}, *numbers)), type);
  Values elements;
  for (const Size& size : sizes) elements.push_back(size.value(graph, type));
  return stack(elements, 0);
}

}  // namespace ingot
