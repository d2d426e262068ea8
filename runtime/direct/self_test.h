// The self-test of a direct export. It makes the checks of docs/self-test.md on the export's own
// calls, with no plan, verifier or runner. Firmware that never calls it links none of its tables.
#pragma once

#include <ingot/type.h>

#include "format/schema.h"
#include "runtime/direct/run.h"

namespace ingot::direct {

using Memory = std::span<std::byte>;
using View = std::span<const std::byte>;

struct TestedStep {
  Function kernel;  // Null for the two ends of a repeat of bands, which a direct run leaves out.
  const Call* call;
  Memory result;
};

struct TestedInput {
  Memory bytes;
  Type type;
};

class StepWatch;

// What the self-test needs to know about one entry point. Its ports include those of the lengths.
struct Subject {
  // An `fb::SelfTest`, in which the literal data of each input is a range of `values`.
  const std::byte* test;
  View constants;
  std::uint32_t constants_checksum;
  std::span<const Memory> working_memory;
  Memory state;
  std::span<const TestedInput> inputs;
  std::span<const View> outputs;
  std::span<const TestedStep> steps;
  // The tensor of each fill of each probe, in order.
  std::span<const Memory> filled;
  // The tensor of each fingerprint of the second run.
  std::span<const View> second_run;
  void (*reset)();
  Status (*run)();
  Status (*run_watched)(StepWatch watch);
};

// Checks the result of each step the first time that it runs.
class StepWatch {
 public:
  StepWatch(const Subject& subject, std::uint32_t& next) : subject_(subject), next_(next) {}
  Status operator()(std::uint32_t index) const;

 private:
  const Subject& subject_;
  std::uint32_t& next_;
};

Status self_test(const Subject& subject);
// Writes the inputs of the self-test's run number `run`, counted from 0.
void write_test_inputs(const Subject& subject, std::uint32_t run);

}  // namespace ingot::direct
