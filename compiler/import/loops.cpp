// Unrolls a loop or makes it a repeat.
//
// For a repeat, the body is imported several times. The first time assumes that no value changes.
// A value that does change is next taken for a counter if it can be one, and is otherwise carried.
// Weights that a loop only passes along so stay constants, and a counter has a known range, from
// which the condition often shows the number of turns.
#include "compiler/import/loops.h"

#include <algorithm>

#include "compiler/import/inputs.h"
#include "compiler/ops/ops.h"

namespace ingot {
namespace {

// Returns the one number in `x`, if it is a constant.
std::optional<double> known_number(Value x) {
  require(x->count() == 1, "its condition or count is {}, not one element", to_string(x->shape()));
  return uniform_value(x);
}

std::optional<Size> one_size(Value x) {
  if (x->count() != 1 || (x->element() != Type::kInt32 && x->element() != Type::kInt64))
    return std::nullopt;
  const std::optional<Sizes> sizes = find_sizes(x);
  const bool is_small =
      sizes && std::max(-sizes->front().low(), sizes->front().high()) <= limits::kLength;
  return is_small ? std::optional(sizes->front()) : std::nullopt;
}

// What a loop's flag shows about its number of turns.
struct TurnBound {
  std::int64_t most = INT64_MAX;
  bool is_exact = false;  // Whether the flag stays true until then.
};

TurnBound bound_from(Value flag, const Size& turn, int depth = 0) {
  constexpr int kMostDepth = 8;
  if (const std::optional<double> known = uniform_value(flag))
    return {*known != 0 ? INT64_MAX : 1, true};
  if (depth == kMostDepth) return {};
  if (flag->is<op::View>()) return bound_from(flag->inputs[0], turn, depth + 1);
  if (flag->is(fn::kAnd)) {
    const TurnBound a = bound_from(flag->inputs[0], turn, depth + 1);
    const TurnBound b = bound_from(flag->inputs[1], turn, depth + 1);
    return {std::min(a.most, b.most), a.is_exact && b.is_exact};
  }
  if (!flag->is(fn::kLess) && !flag->is(fn::kLessEqual)) return {};
  const std::optional<Size> left = one_size(flag->inputs[0]);
  const std::optional<Size> right = one_size(flag->inputs[1]);
  if (!left || !right) return {};
  // Another turn follows while `room` is not negative, and each turn takes `pace` from it.
  const Size room = *right - *left - (flag->is(fn::kLess) ? 1 : 0);
  const std::int64_t pace = -room.factor_of(turn);
  if (pace <= 0) return {};
  const Size first = room + turn * pace;
  return {first.high() < 0 ? 1 : first.high() / pace + 2, first.is_constant()};
}

class Roller {
 public:
  explicit Roller(const Loop& loop)
      : loop_(loop), graph_(*loop.flag->graph), roles_(loop.carried.size()) {
    // A count as large as this stands for no count.
    if (loop.count != nullptr)
      count_ = smaller_of(larger_of(sizes_from(loop.count)[0], 0), kEndless);
  }

  Values build() {
    while (true) {
      if (std::optional<Values> results = try_once()) return *std::move(results);
    }
  }

 private:
  static constexpr std::int64_t kEndless = limits::kRepeatTurns + 1;

  struct Role {
    enum Kind : std::uint8_t { kFixed, kCounter, kCarried };
    Kind kind = kFixed;
    std::int64_t pace = 0;
  };

  Size count_at(std::size_t slot, const Size& turn) const {
    return one_size(loop_.carried[slot]).value_or(0) + turn * roles_[slot].pace;
  }
  Value counter_at(std::size_t slot, const Size& turn) const {
    const Value like = loop_.carried[slot];
    return reshape(count_at(slot, turn).value(graph_, like->element()), like->shape());
  }

  // Checks a value's role against what a turn made of it, and returns false if that changes it.
  bool confirm(std::size_t slot, Value before, Value after) {
    Role& role = roles_[slot];
    if (role.kind == Role::kCarried || (role.kind == Role::kFixed && after == before)) return true;
    const std::optional<Size> old = one_size(before);
    const std::optional<Size> next = after->type == before->type ? one_size(after) : std::nullopt;
    const Size pace = old && next ? *next - *old : Size(kMostPace + 1);
    if (role.kind == Role::kCounter && pace == role.pace) return true;
    const bool may_count =
        role.kind == Role::kFixed && pace.is_constant() && std::abs(pace.low()) <= kMostPace;
    role = {may_count ? Role::kCounter : Role::kCarried, pace.low()};
    return false;
  }
  // A faster counter could leave the range of sizes.
  static constexpr std::int64_t kMostPace = 16;

  // Imports the body with the present assumptions. Returns nothing if that has corrected them.
  std::optional<Values> try_once() {
    const std::optional<std::int64_t>& max_turns = graph_.control().policy.max_turns;
    const std::int64_t wanted = std::min(count_.high(), bound_.most);
    const bool is_fixed = bound_.is_exact && count_.is_constant() &&
                          uniform_value(loop_.flag) == 1 && wanted < kEndless;
    const std::int64_t most = std::max<std::int64_t>(
        is_fixed || !is_bound_known_ ? std::min(wanted, kEndless)
                                     : std::min({wanted, kEndless, max_turns.value_or(wanted)}),
        1);
    Repeating repeat(is_fixed ? Size(wanted) : count_, loop_.flag, most);
    Values before;
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      const Value first = loop_.carried[i];
      before.push_back(roles_[i].kind == Role::kFixed ? repeat.enter(first)
                       : roles_[i].kind == Role::kCounter
                           ? counter_at(i, repeat.turn())
                           : bounded(repeat.carry(plain(first)), extents_of(first)));
    }
    const Values results = loop_.run(repeat.turn(), before, &repeat);
    bool is_confirmed = true;
    for (std::size_t i = 0; i < roles_.size(); ++i)
      is_confirmed = confirm(i, before[i], results[1 + i]) && is_confirmed;
    if (!is_confirmed) return std::nullopt;
    if (!std::exchange(is_bound_known_, true)) {
      bound_ = bound_from(results[0], repeat.turn());
      return std::nullopt;
    }
    require(most < kEndless, "{}",
            max_turns || (count_.is_constant() && bound_.is_exact)
                ? fmt::format("it may run more than {} times", limits::kRepeatTurns)
                : "how often it runs depends on the data; bound that with --max-turns N");
    return finish(repeat, before, results, is_fixed ? std::optional(wanted) : std::nullopt, most);
  }

  Values finish(Repeating& repeat, const Values& before, const Values& results,
                std::optional<std::int64_t> fixed_turns, std::int64_t most) {
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      if (roles_[i].kind != Role::kCarried) continue;
      require(extents_of(results[1 + i]) == extents_of(before[i]) ||
                  (!is_bounded(results[1 + i]) && !is_bounded(before[i])),
              "a value that it carries changes its length from turn to turn");
      repeat.set_next(plain(before[i]), plain(results[1 + i]));
    }
    const auto rows = std::span(results).subspan(1 + roles_.size());
    Values collected;
    for (const Value row : rows) {
      require(!is_bounded(row), "the rows that it collects vary in length");
      collected.push_back(repeat.collect(row, repeat.turn()));
    }
    const Value done = repeat.carry(scalar(graph_, Type::kInt32, 0));
    repeat.set_next(done, (repeat.turn() + 1).value(graph_));
    repeat.close(fixed_turns ? nullptr : results[0]);

    const bool runs_count =
        bound_.is_exact && bound_.most == INT64_MAX && uniform_value(loop_.flag) == 1;
    const Size turns = fixed_turns  ? Size(*fixed_turns)
                       : runs_count ? count_.within(0, most)
                                    : Size::unknown(repeat.after(done), 0, most);
    Values values;
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      values.push_back(roles_[i].kind == Role::kFixed ? loop_.carried[i]
                       : roles_[i].kind == Role::kCounter
                           ? counter_at(i, turns)
                           : bounded(repeat.after(plain(before[i])), extents_of(before[i])));
    }
    for (const Value all : collected) {
      Sizes extents = extents_of(all);
      extents[0] = turns;
      values.push_back(bounded(repeat.after(all), extents));
    }
    return values;
  }

  const Loop& loop_;
  Graph& graph_;
  Size count_ = kEndless;
  std::vector<Role> roles_;
  TurnBound bound_;
  bool is_bound_known_ = false;
};

// Returns the number of nodes from number `first` on that would become steps.
std::int64_t count_steps_from(const Graph& graph, std::size_t first) {
  return std::count_if(
      graph.all_nodes().begin() + static_cast<std::ptrdiff_t>(first), graph.all_nodes().end(),
      [](const Node& node) { return !node.is_constant() && !node.is<op::View>(); });
}

}  // namespace

Values import_loop(const Loop& loop) {
  Graph& graph = *loop.flag->graph;
  ControlFlow& control = graph.control();
  const std::size_t outer_checks = control.checks.size();
  const auto roll = [&] {
    Values results = Roller(loop).build();
    control.checks.resize(outer_checks);  // Those of the unrolled turns.
    return results;
  };
  Value flag = loop.flag;
  Values carried = loop.carried;
  std::vector<Values> rows;
  bool may_roll = control.policy.is_allowed;
  std::int64_t steps = 0;
  for (std::int64_t turn = 0;; ++turn) {
    const std::optional<double> most = loop.count != nullptr ? known_number(loop.count) : HUGE_VAL;
    const std::optional<double> goes_on = known_number(flag);
    if (goes_on == 0 || (most && static_cast<double>(turn) >= *most)) break;
    if (!most || !goes_on) {
      if (!control.policy.is_allowed)
        fail(
            "it cannot be unrolled, because how often it runs depends on the data; leave out "
            "--format, or {}",
            advise_pinning(most ? flag : loop.count));
      return build_or_advise_pinning(most ? flag : loop.count, roll);
    }
    if (may_roll && turn >= 2 && steps > control.policy.unrolled_steps) {
      Values results;
      if (loop.attempt([&] { results = roll(); })) return results;
      may_roll = false;
    }
    check_unrolling(turn + 1);
    const std::size_t first_node = graph.size();
    const Values results = loop.run(turn, carried, nullptr);
    steps += count_steps_from(graph, first_node);
    flag = results[0];
    std::copy_n(results.begin() + 1, carried.size(), carried.begin());
    rows.resize(results.size() - 1 - carried.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
      rows[i].push_back(results[1 + carried.size() + i]);
  }
  for (const Values& parts : rows) carried.push_back(stack(parts, 0));
  return carried;
}

}  // namespace ingot
