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

// Checks the plan's checksum, then each step, then the outputs of an ordinary run, and for a plan
// with state those of a second run. With an accelerator it repeats the run to catch races, and
// names the device.
//
// It reports in TAP to `tap` if there is one, and returns the first failure, whose `step` is the
// first that diverged. If it finds no fault but cannot check every step, as with some plans of the
// first release, it returns kSelfTestIncomplete. It needs no memory but the runner's: it overwrites
// the arena and resets the state.
Status self_test(Runner& runner, TextSink* tap = nullptr,
                 std::span<ExtraTest* const> extra_tests = {});

// Writes the self-test's inputs, which are valid for the model and so also suit a benchmark.
Status write_test_inputs(Runner& runner);

}  // namespace ingot
