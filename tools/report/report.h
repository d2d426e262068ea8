// Analyses how a plan uses RAM, flash and computation, from the plan alone and without running it.
#pragma once

#include <ingot/plan.h>

#include <optional>
#include <string>
#include <vector>

#include "tools/report/outline.h"
#include "tools/report/pools.h"

namespace ingot::tools {

struct StepReport {
  // The shapes of the step's non-constant inputs, where they are known.
  std::vector<Shape> input_shapes;
  const Layer* result = nullptr;
  bool is_part = false;
  // For a step in a repeat of bands, these two are sums over its turns.
  std::uint64_t work = 0;
  std::optional<std::uint64_t> instructions;
  std::size_t weight_bytes = 0;
  std::size_t live_bytes = 0;  // The arena bytes that are live during this step.

  // Returns text such as "[1, 8, 8, 3] -> int8 [1, 4, 4, 16]".
  std::string shapes() const;
};

// The arena bytes [begin, end), which are live from step `first` to step `last` inclusive. Step -1
// means before the run, and a step equal to the number of steps means after the run.
struct Lifetime {
  std::size_t begin;
  std::size_t end;
  std::int64_t first;
  std::int64_t last;
  bool is_scratch = false;
};

struct FlashShare {
  std::string_view what;
  std::size_t bytes;
};

struct BoardFit {
  std::string board;
  // A sentence for each way in which the plan does not fit.
  std::vector<std::string> faults;
  std::string summary;
};

struct Report {
  // Analyses `subject`. If `board` is not empty, `fit` also says whether the plan fits that board.
  explicit Report(const Plan& subject, std::string_view board = {});
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;

  Plan plan;
  Outline outline;
  std::vector<StepReport> steps;
  std::vector<Lifetime> lifetimes;
  std::size_t peak_step = 0;
  std::vector<FlashShare> flash;
  std::vector<PoolReport> pools;
  std::optional<BoardFit> fit;
};

std::string to_text(const Report& report, std::string_view title);
// Returns the report as a self-contained HTML page.
// Returns the start of a page, up to its heading.
std::string begin_page(std::string_view title);
std::string to_html(const Report& report, std::string_view title);

}  // namespace ingot::tools
