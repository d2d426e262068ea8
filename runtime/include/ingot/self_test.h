// Proof on the device that it computes what the compiler computed.
#pragma once

#include <ingot/runner.h>
#include <ingot/text.h>

namespace ingot {

// A test of the firmware's own, which is reported with the plan's and runs after them.
class ExtraTest {
 public:
  virtual Status run() = 0;
  virtual void write_title(TextSink& sink) const = 0;

 protected:
  ~ExtraTest() = default;
};

// Checks the plan's checksum, runs the plan a step at a time on its test input and compares what
// each step writes with its fingerprint, then makes an ordinary run and checks the outputs.
// With an accelerator it repeats that run to catch races, and names the device.
//
// It reports in TAP to `tap` if there is one, and returns the first failure, whose `step` is the
// first that diverged. It needs no memory but the runner's: it overwrites the arena and resets the
// state.
Status self_test(Runner& runner, TextSink* tap = nullptr,
                 std::span<ExtraTest* const> extra_tests = {});

// Writes the self-test's inputs, which are valid for the model and so also suit a benchmark.
Status write_test_inputs(Runner& runner);

}  // namespace ingot
