// Converts the runtime's `Status` values into strings and exceptions for host code.
#pragma once

#include <ingot/kernels.h>
#include <ingot/text.h>

#include <string>

#include "host/custom_kernels.h"
#include "host/error.h"

namespace ingot {

class StringSink final : public TextSink {
 public:
  void write(std::string_view part) override { text += part; }

  std::string text;
};

inline std::string describe(Status status, const Plan* plan = nullptr) {
  StringSink sink;
  describe(sink, status, plan);
  return sink.text;
}

// Opens a plan that the compiler has just written. A failure is a bug in Ingot, so it throws
// `std::logic_error` and not `Error`.
inline Plan open_own_plan(std::span<const std::byte> bytes, KernelTable kernels) {
  const Result<Plan> plan = Plan::open(bytes, kernels);
  ensure(static_cast<bool>(plan), "the compiler wrote a plan that does not open: {}",
         describe(plan.error()));
  return *plan;
}

// The same with stand-ins for any custom operators.
inline Plan open_own_plan(std::span<const std::byte> bytes) {
  return open_own_plan(bytes, kernels_to_open(bytes));
}

}  // namespace ingot
