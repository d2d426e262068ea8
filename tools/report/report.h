// Where a plan's RAM, flash and work go, as worked out from the plan alone.
#pragma once

#include <ingot/plan.h>

#include <optional>
#include <string>
#include <vector>

#include "tools/report/outline.h"

namespace ingot::tools {

struct StepReport {
  std::vector<Shape> input_shapes;  // Of those that are computed, as far as they are known.
  const Layer* result = nullptr;
  bool is_part = false;
  std::size_t weight_bytes = 0;
  std::size_t live_bytes = 0;  // In the arena.

  // Such as "[1, 8, 8, 3] -> int8 [1, 4, 4, 16]".
  std::string shapes() const;
};

// Bytes of the arena that are needed from one step to another. Step -1 is before the run, and the
// step count is after it.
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
  // With the name of a board, it also tells whether the plan fits that.
  explicit Report(const Plan& subject, std::string_view board = {});
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;

  Plan plan;
  Outline outline;
  std::vector<StepReport> steps;
  std::vector<Lifetime> lifetimes;
  std::size_t peak_step = 0;
  std::vector<FlashShare> flash;
  std::optional<BoardFit> fit;
};

std::string to_text(const Report& report, std::string_view title);
// A page that needs no other file.
std::string to_html(const Report& report, std::string_view title);

}  // namespace ingot::tools
