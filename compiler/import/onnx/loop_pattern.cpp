// Converts a Loop node to a term, and matches that term against a pattern.
#include "compiler/import/onnx/loop_pattern.h"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "compiler/import/onnx/sequences.h"
#include "compiler/import/onnx/versions.h"

namespace ingot::onnx {
namespace {

const Subgraph& subgraph_of(const NodeDefinition& node, std::string_view name) {
  const auto found = node.attributes.find(name);
  require(found != node.attributes.end() &&
              std::holds_alternative<std::shared_ptr<Subgraph>>(found->second),
          "it lacks '{}'", name);
  return *std::get<std::shared_ptr<Subgraph>>(found->second);
}

// Parses a pattern from left to right, matching it against a term as it goes.
class Matcher {
 public:
  explicit Matcher(std::string_view pattern) : rest_(pattern) {}

  // Consumes one pattern from the text, whether or not it matches, and returns whether `term`
  // matches it. A null `term` never matches.
  bool match(const Term* term, Bindings& bindings) {
    if (take('(')) return match_any(term, bindings);
    const std::string_view word = take_word();
    if (std::islower(word[0]) != 0) {
      const bool fits = !take(':') || match(term, bindings);
      return fits && term != nullptr && bindings.emplace(word, term).first->second == term;
    }
    if (std::isdigit(word[0]) != 0 || word[0] == '-') {
      return term != nullptr && term->value != nullptr && term->value->count() == 1 &&
             uniform_value(term->value) == std::stod(std::string(word));
    }
    bool fits = term != nullptr && term->op == word;
    std::size_t count = 0;
    for (bool has_more = take('('); has_more; has_more = take(',') || !take(')'), ++count) {
      fits =
          match(fits && count < term->operands.size() ? term->operands[count] : nullptr, bindings);
    }
    return fits && count == term->operands.size();
  }

 private:
  bool match_any(const Term* term, Bindings& bindings) {
    bool has_matched = false;
    do {
      Bindings trial = bindings;
      if (!match(has_matched ? nullptr : term, trial)) continue;
      bindings = std::move(trial);
      has_matched = true;
    } while (take('|') || !take(')'));
    return has_matched;
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \n"), rest_.size()));
  }

  bool take(char mark) {
    skip_spaces();
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view take_word() {
    skip_spaces();
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \n(),:|"));
    require(!word.empty(), "a pattern is malformed before '{}'", rest_);
    rest_.remove_prefix(word.size());
    return word;
  }

  std::string_view rest_;
};

}  // namespace

LoopTerm::LoopTerm(const Call& loop, const Subgraph& body)
    : context_(loop.context()), graph_(loop.graph()) {
  try {
    root_ = of_loop(loop.node(), body, std::nullopt);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): unrolling will name the fault.
  }
  graph_.set_name(loop.node().name);
}

std::optional<Bindings> LoopTerm::match(std::string_view pattern) const {
  Bindings bindings;
  return Matcher(pattern).match(root_, bindings) ? std::optional(bindings) : std::nullopt;
}

// Returns the one stored copy of `term`, so that equal terms can be compared by pointer.
const Term* LoopTerm::intern(Term term) {
  const auto known = std::ranges::find(terms_, term);
  return known != terms_.end() ? &*known : &terms_.emplace_back(std::move(term));
}

void LoopTerm::enter(const Subgraph& subgraph) {
  constexpr std::size_t kMostNodes = 400;  // This limit also bounds the depth of recursion.
  for (const NodeDefinition& node : subgraph.nodes) {
    for (std::size_t i = 0; i < node.outputs.size(); ++i) producers_[node.outputs[i]] = {&node, i};
    require(++node_count_ <= kMostNodes, "it is too large");
  }
}

const Term* LoopTerm::of_loop(const NodeDefinition& loop, const Subgraph& body,
                              std::optional<std::size_t> output) {
  require(loop.inputs.size() >= 2 && body.inputs.size() == loop.inputs.size() &&
              body.outputs.size() + 1 >= loop.inputs.size(),
          "its body does not fit");
  // `order[p]` is the index of the loop input that takes place p in the term. The loop's input i
  // corresponds to the body's output i - 1 and to the loop's output i - 2.
  std::vector<std::size_t> order(body.outputs.size() + 1);
  std::iota(order.begin(), order.end(), 0);
  const auto carried = std::span(order).first(loop.inputs.size());
  std::ranges::stable_partition(carried.subspan(2), [&](std::size_t i) {
    const Term* initial = of_tensor(loop.inputs[i]);
    return initial->op != "SequenceEmpty" &&
           (initial->value == nullptr || initial->value->count() != 0);
  });

  Term term{"Loop"};
  if (output)
    term.op += fmt::format(".{}", std::ranges::find(order, *output + 2) - order.begin() - 2);
  for (const std::size_t i : carried) term.operands.push_back(of_tensor(loop.inputs[i]));
  // Tensors that the loop captures are defined outside it, so they are converted before
  // `input_mark_` gains the extra `$` for this loop's nesting level.
  for (const std::string& name : loop.captures) {
    if (producers_.contains(name)) of_tensor(name);
  }
  enter(body);
  input_mark_ += '$';
  for (std::size_t place = 0; place < carried.size(); ++place)
    by_name_[body.inputs[order[place]]] = intern({input_mark_ + std::to_string(place)});
  for (const std::size_t i : std::span(order).subspan(1))
    term.operands.push_back(of_tensor(body.outputs[i - 1]));
  input_mark_.pop_back();
  return intern(std::move(term));
}

const Term* LoopTerm::of_branch(const NodeDefinition& node, std::size_t output) {
  const auto side = [&](std::string_view name) {
    const Subgraph& branch = subgraph_of(node, name);
    require(output < branch.outputs.size(), "its branch has too few outputs");
    enter(branch);
    return of_tensor(branch.outputs[output]);
  };
  const Term* condition = of_tensor(node.inputs[0]);
  if (const auto known =
          condition->value != nullptr ? uniform_value(condition->value) : std::nullopt)
    return side(*known != 0 ? "then_branch" : "else_branch");
  return intern({"If", {condition, side("then_branch"), side("else_branch")}});
}

const Term* LoopTerm::of_node(const NodeDefinition& node, std::size_t output) {
  // Checks each node's version, because a node inlined from a function has that function's opset.
  // SequenceInsert is exempt, since it is supported only inside patterns and has only one version.
  if (node.op != "SequenceInsert") check_version(node);
  if (node.op == "Loop") return of_loop(node, subgraph_of(node, "body"), output);
  if (node.op == "If" && !node.inputs.empty()) return of_branch(node, output);
  require(node.captures.empty(), "it holds a subgraph");

  Term term{node.op};
  for (const std::string& name : node.inputs) term.operands.push_back(of_tensor(name));
  // Looks through Identity, and through the CastLike that exporters use to give a literal its type.
  if (!term.operands.empty() &&
      (node.op == "Identity" || (node.op == "CastLike" && term.operands[0]->value != nullptr)))
    return term.operands[0];
  if (std::ranges::all_of(term.operands, &Term::value)) {
    Values inputs;
    for (const Term* operand : term.operands) inputs.push_back(operand->value);
    const Values results = context_.apply(node, std::move(inputs)).values;
    require(output < results.size(), "it has too few outputs");
    return intern({.value = results[output]});
  }
  static const std::map<std::string_view, std::int64_t> kDefaults{
      {"allowzero", 0}, {"axis", 0}, {"keepdims", 1}, {"noop_with_empty_axes", 0}, {"saturate", 1}};
  for (const auto& [name, attribute] : node.attributes) {
    const auto* number = std::get_if<std::int64_t>(&attribute);
    if (const auto* axes = std::get_if<Shape>(&attribute); axes != nullptr && name == "axes") {
      term.operands.push_back(
          intern({.value = graph_.add_constant(Tensor::of({std::ssize(*axes)}, *axes))}));
    } else if (number == nullptr || !kDefaults.contains(name) || kDefaults.at(name) != *number) {
      term.op += fmt::format(".{}={}", name, number != nullptr ? std::to_string(*number) : "?");
    }
  }
  return intern(std::move(term));
}

const Term* LoopTerm::of_tensor(const std::string& name) {
  if (name.empty()) return intern({"_"});
  if (const auto known = by_name_.find(name); known != by_name_.end()) return known->second;
  // Removes the producer from the map, so that a cycle in the graph cannot recurse for ever.
  const auto producer = producers_.extract(name);
  if (producer) return by_name_[name] = of_node(*producer.mapped().first, producer.mapped().second);
  const Value value = context_.value_of(name);
  if (is_sequence(value)) return intern({value->inputs.empty() ? "SequenceEmpty" : "Sequence"});
  return by_name_[name] = intern({.value = value});
}

}  // namespace ingot::onnx
