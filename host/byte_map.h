#pragma once

#include <algorithm>
#include <cstddef>
#include <map>

namespace ingot {

// A value for each byte of an address space, stored by runs. Bytes start with none.
template <typename T>
class ByteMap {
 public:
  // Calls `visit(begin, end, value)` for each run within the range, which it may change.
  template <typename Visit>
  void visit(std::size_t begin, std::size_t end, Visit visit) {
    for (auto [run, stop] = isolate(begin, end); run != stop; ++run) {
      visit(run->first, run->second.end, run->second.value);
      run = join_to_previous(run);
    }
  }

  void assign(std::size_t begin, std::size_t end, T value) {
    if (begin == end) return;
    const auto [run, stop] = isolate(begin, end);
    runs_.emplace_hint(runs_.erase(run, stop), begin, Run{end, std::move(value)});
  }

 private:
  struct Run {
    std::size_t end;
    T value;
  };
  using Iterator = typename std::map<std::size_t, Run>::iterator;

  // Returns the first run from `at` on, having split any that lay across it.
  Iterator split(std::size_t at) {
    const Iterator next = runs_.lower_bound(at);
    if (next == runs_.begin() || std::prev(next)->second.end <= at) return next;
    Run& before = std::prev(next)->second;
    const Iterator added = runs_.emplace_hint(next, at, before);
    before.end = at;
    return added;
  }

  // Overlapping visits would otherwise leave ever more runs.
  Iterator join_to_previous(Iterator run) {
    if (run == runs_.begin()) return run;
    Run& previous = std::prev(run)->second;
    if (previous.end != run->first || previous.value != run->second.value) return run;
    previous.end = run->second.end;
    return std::prev(runs_.erase(run));
  }

  std::pair<Iterator, Iterator> isolate(std::size_t begin, std::size_t end) {
    const Iterator stop = split(end);
    return {split(begin), stop};
  }

  std::map<std::size_t, Run> runs_;
};

}  // namespace ingot
