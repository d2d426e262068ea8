// Reorders a program's steps to lower the peak of live bytes. A beam search adds one step at a
// time, and keeps up to 64 partial orders with the lowest peaks. The search treats a buffer as
// wholly live from its first use to its last. Its order is adopted only if the exact lifetimes
// confirm a lower peak.
//
// In this example, the input x (16 bytes) stays live throughout, and feeds two branches:
//
//   x --> A (160 bytes) --> a (16 bytes) --+--> y (16 bytes)
//   x --> B (96 bytes)  --> b (32 bytes) --+
//
//   order        live bytes at each step    peak
//   A B a b y    176  272  288  160   80    288
//   B b A a y    112  144  208  224   80    224
//   A a B b y    176  192  128  160   80    192
//
// A greedy search would start with B, the smaller step, and end at 224. The beam also keeps the
// start with A, and finds 192.
#include <random>
#include <set>
#include <unordered_set>

#include "compiler/memory/lifetimes.h"
#include "compiler/memory/rewrites.h"
#include "host/byte_map.h"

namespace ingot {
namespace {

using Indices = std::vector<std::size_t>;

// Returns, for each step, the indices of the steps that must run before it.
std::vector<std::set<std::size_t>> find_prerequisites(const Program& program) {
  std::vector<std::set<std::size_t>> before(program.steps.size());
  std::vector<ByteMap<std::size_t>> writers(program.buffers.size());
  std::vector<Indices> readers(program.buffers.size());
  std::optional<std::size_t> last_to_fail;
  std::optional<std::size_t> last_end;
  for (std::size_t i = 0; i < program.steps.size(); ++i) {
    const Step& step = program.steps[i];
    const auto follow_writers = [&](const Access& access) {
      writers[access.buffer].visit(
          access.offset, access.end(),
          [&](auto, auto, std::size_t writer) { before[i].insert(writer); });
    };
    step.for_each_input(follow_writers);
    follow_writers(step.output);
    writers[step.output.buffer].assign(step.output.offset, step.output.end(), i);
    // A step that writes new state must follow every reader of the old state, and every earlier
    // step that can fail. Steps that can fail also keep their order among themselves.
    const std::optional<std::size_t> replaced = program.buffers[step.output.buffer].replaces;
    if (replaced) before[i].insert(readers[*replaced].begin(), readers[*replaced].end());
    if (last_to_fail && (replaced || step.may_end_run())) before[i].insert(*last_to_fail);
    if (step.may_end_run()) last_to_fail = i;
    if (const std::size_t output = step.output.buffer; program.buffers[output].is_carried)
      before[i].insert(readers[output].begin(), readers[output].end());
    // No step crosses either end of a repeat.
    if (last_end) before[i].insert(*last_end);
    if (step.role != Step::Role::kPlain) {
      for (std::size_t earlier = last_end.value_or(0); earlier < i; ++earlier)
        before[i].insert(earlier);
      last_end = i;
    }
    step.for_each_input([&](const Access& input) { readers[input.buffer].push_back(i); });
  }
  return before;
}

class Search {
 public:
  explicit Search(const Program& program)
      : program_(program),
        before_(find_prerequisites(program)),
        after_(program.steps.size()),
        used_(program.steps.size()),
        users_(program.buffers.size()),
        is_input_(program.buffers.size()),
        outlives_run_(program.buffers.size()) {
    std::mt19937_64 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): plans must repeat.
    for (std::size_t i = 0; i < program.steps.size(); ++i) {
      keys_.push_back(random());
      for (const std::size_t earlier : before_[i]) after_[earlier].push_back(i);
      std::size_t own_bytes = 0;
      const auto use = [&](const Access& access) {
        Indices& users = users_[access.buffer];
        if (!program.buffers[access.buffer].is_in_arena() || (!users.empty() && users.back() == i))
          return;
        users.push_back(i);
        used_[i].push_back(access.buffer);
        own_bytes = std::max(own_bytes, access.bytes);
      };
      program.steps[i].for_each_input(use);
      use(program.steps[i].output);
      if (const auto& scratch = program.steps[i].scratch) use(*scratch);
      floor_ = std::max(floor_, own_bytes);
    }
    // The search ignores a buffer that very many steps use. Such a buffer is live almost throughout
    // any order, and checking all of its users would make `weigh` slow.
    constexpr std::size_t kMostUsers = 256;
    for (Indices& buffers : used_)
      std::erase_if(buffers,
                    [&](std::size_t buffer) { return users_[buffer].size() > kMostUsers; });
    for (const ProgramPort& port : program.inputs) is_input_[port.data.buffer] = true;
    program.for_each_lasting([&](const Access& data) { outlives_run_[data.buffer] = true; });
  }

  Indices run() {
    constexpr std::size_t kEffort = 20'000'000;
    const std::size_t count = program_.steps.size();
    const std::size_t width = std::clamp<std::size_t>(kEffort / (count * count), 1, 64);
    std::vector<State> beam{start()};
    std::vector<std::vector<Move>> history;
    while (history.size() < count) {
      history.push_back(best_moves(beam, width));
      std::vector<State> next;
      for (const Move& move : history.back()) next.push_back(advance(beam[move.parent], move));
      beam = std::move(next);
    }
    Indices order(count);
    for (std::size_t turn = count, place = 0; turn-- > 0; place = history[turn][place].parent)
      order[turn] = history[turn][place].step;
    return order;
  }

 private:
  // A candidate for the next step of a partial order, with the peak and the live bytes after that
  // step.
  struct Move {
    std::size_t peak;
    std::size_t live;
    std::size_t step;
    std::size_t parent;  // The index in the beam of the partial order that this move extends.

    auto operator<=>(const Move&) const = default;
  };
  struct State {
    std::size_t peak;
    std::size_t live;
    std::uint64_t key;  // A hash of the set of steps that are done.
    std::vector<bool> is_done;
    Indices ready;
  };

  State start() const {
    State state{floor_, 0, 0, std::vector<bool>(program_.steps.size())};
    for (std::size_t buffer = 0; buffer < users_.size(); ++buffer) {
      if (is_input_[buffer] && !users_[buffer].empty())
        state.live += program_.buffers[buffer].bytes;
    }
    for (std::size_t i = 0; i < before_.size(); ++i) {
      if (before_[i].empty()) state.ready.push_back(i);
    }
    return state;
  }

  Move weigh(const State& state, std::size_t step, std::size_t parent) const {
    std::size_t during = state.live;
    std::size_t freed = 0;
    const auto is_done = [&](std::size_t user) { return static_cast<bool>(state.is_done[user]); };
    for (const std::size_t buffer : used_[step]) {
      const Indices& users = users_[buffer];
      if (!is_input_[buffer] && std::ranges::none_of(users, is_done))
        during += program_.buffers[buffer].bytes;
      if (!outlives_run_[buffer] &&
          std::all_of(users.rbegin(), users.rend(),
                      [&](std::size_t user) { return user == step || is_done(user); }))
        freed += program_.buffers[buffer].bytes;
    }
    const Step& s = program_.steps[step];
    const bool runs_in_place = s.footprint.inputs[0].may_be_output && freed >= s.output.bytes &&
                               during >= state.live + s.output.bytes;
    return {std::max(state.peak, during - (runs_in_place ? s.output.bytes : 0)), during - freed,
            step, parent};
  }

  std::vector<Move> best_moves(const std::vector<State>& beam, std::size_t width) const {
    constexpr std::size_t kMostChoices = 64;
    std::vector<Move> moves;
    for (std::size_t parent = 0; parent < beam.size(); ++parent) {
      // If more than kMostChoices steps are ready, consider only those that became ready last.
      const Indices& ready = beam[parent].ready;
      for (const std::size_t step : std::span(ready).last(std::min(ready.size(), kMostChoices)))
        moves.push_back(weigh(beam[parent], step, parent));
    }
    std::ranges::sort(moves);
    std::vector<Move> best;
    std::unordered_set<std::uint64_t> seen;
    for (const Move& move : moves) {
      if (best.size() < width && seen.insert(beam[move.parent].key ^ keys_[move.step]).second)
        best.push_back(move);
    }
    return best;
  }

  State advance(State state, const Move& move) const {
    state.peak = move.peak;
    state.live = move.live;
    state.key ^= keys_[move.step];
    state.is_done[move.step] = true;
    std::erase(state.ready, move.step);
    for (const std::size_t later : after_[move.step]) {
      if (std::all_of(before_[later].rbegin(), before_[later].rend(),
                      [&](std::size_t step) { return static_cast<bool>(state.is_done[step]); }))
        state.ready.push_back(later);
    }
    return state;
  }

  const Program& program_;
  std::vector<std::set<std::size_t>> before_;
  std::vector<Indices> after_;
  std::vector<Indices> used_;   // For each step, the arena buffers that it uses.
  std::vector<Indices> users_;  // For each buffer, the steps that use it.
  std::vector<bool> is_input_;
  std::vector<bool> outlives_run_;
  std::vector<std::uint64_t> keys_;
  // A lower bound on the peak of any order. Every partial order starts with this peak, so that
  // differences below it do not affect the ranking.
  std::size_t floor_ = 0;
};

}  // namespace

void order_steps(Program& program) {
  if (program.steps.size() < 2) return;
  const Indices order = Search(program).run();
  if (std::ranges::is_sorted(order)) return;
  const std::size_t peak_bytes = find_lifetimes(program).peak_bytes();
  std::vector<Step> others;
  others.reserve(order.size());
  for (const std::size_t step : order) others.push_back(std::move(program.steps[step]));
  std::swap(others, program.steps);
  if (find_lifetimes(program).peak_bytes() < peak_bytes) return;
  for (std::size_t i = 0; i < order.size(); ++i) others[order[i]] = std::move(program.steps[i]);
  program.steps = std::move(others);
}

}  // namespace ingot
