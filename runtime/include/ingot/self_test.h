// The self-test, which checks that a device computes the same results as the compiler did.
#pragma once

#include <ingot/runner.h>
#include <ingot/text.h>

namespace ingot {

// An additional test that the firmware supplies. It runs after the plan's own tests, and appears in
// the same report.
class ExtraTest {
 public:
  virtual Status run() = 0;
  virtual void write_title(TextSink& sink) const = 0;

 protected:
  ~ExtraTest() = default;
};

// Checks the plan's checksum, then the result of each step, and then the outputs of an ordinary
// run. For a plan with state, it also checks later runs. With an accelerator, it repeats the run
// several times to catch races, and names the device in the report.
//
// If `tap` is not null, a report in the Test Anything Protocol (TAP) is written to it. The result
// is the first failure, with `Status::step` set to the first step whose result was wrong. If
// nothing fails but some steps cannot be checked, as with some plans compiled by Ingot's first
// release, the result is kSelfTestIncomplete.
//
// The self-test uses only the runner's memory: it overwrites the arena and resets the state.
Status self_test(Runner& runner, TextSink* tap = nullptr,
                 std::span<ExtraTest* const> extra_tests = {});

// Fills the runner's inputs with the self-test's input data. That data is valid for the model, so
// it is also suitable for a benchmark.
Status write_test_inputs(Runner& runner);

}  // namespace ingot
