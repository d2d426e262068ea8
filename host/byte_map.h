// An interval map from byte addresses to values, for tracking facts about ranges of memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>

namespace ingot {

// Maps each byte of an address space to a value. Consecutive bytes with one value are stored
// together as a run. A byte has no value until `assign` gives it one.
template <typename T>
class ByteMap {
 public:
  // Calls `visit(begin, end, value)` for each run, clipped to the range from `begin` to before
  // `end`. `visit` may change the value. Bytes without a value are skipped.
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

  // Splits the run that crosses address `at`, if there is one, and returns the first run that
  // starts at or after `at`.
  Iterator split(std::size_t at) {
    const Iterator next = runs_.lower_bound(at);
    if (next == runs_.begin() || std::prev(next)->second.end <= at) return next;
    Run& before = std::prev(next)->second;
    const Iterator added = runs_.emplace_hint(next, at, before);
    before.end = at;
    return added;
  }

  // Merges `run` into the previous run if the two are adjacent and have equal values, and returns
  // the run that remains. Without merging, visits to overlapping ranges would split the map into
  // ever more runs.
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
