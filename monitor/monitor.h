// The monitor is the program on a board that lets a host load, test, run and install plans.
#pragma once

#include <ingot/runner.h>
#include <ingot/text.h>

#include <array>
#include <optional>

#include "monitor/checks.h"
#include "monitor/protocol.h"
#include "monitor/ram_plan.h"
#include "platform/board.h"

namespace ingot::monitor {

// Executes a host's requests on a board. This class is independent of the transport: `serve`
// connects it to a byte stream, and the `ingot` command calls it directly to run a plan locally.
class Monitor {
 public:
  // `max_data_bytes` is the maximum data size of one request that the transport can receive. The
  // monitor reports it to the host in its greeting.
  Monitor(const platform::Board& board, KernelTable kernels, std::uint32_t max_data_bytes);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor() { unload(); }

  // Loads the store's current plan, runs its self-test, and prints the TAP report to `console`.
  // Returns false only if a plan is stored and it fails to load or fails its self-test.
  bool boot(TextSink& console);

  // Executes one request, which may be malformed or untrusted. The reply's data stays valid until
  // the next call.
  Reply handle(const Request& request, TextSink& console);

 private:
  enum class Commit : std::uint8_t { kNo, kIfPassed, kEvenIfUnchecked };

  Reply list_plans();
  Reply begin_plan(const RequestHead& request);
  Reply write_plan(const Request& request);
  Reply load(const Request& request);
  // Every plan that the monitor runs is opened here, and only after the store's key has passed it.
  Reply load(Slot slot, const Settings& settings, std::string_view device = {});
  Result<SignedPlan> checked_plan_in(Slot slot) const;
  Accelerator* open_gpu(const Plan& plan, std::string_view device) const;
  Reply select(Runner& runner, const Request& request);
  void unload();

  Reply describe_settings(const Runner& runner);
  Reply run(Runner& runner, const RequestHead& request);
  Reply profile(Runner& runner);
  Reply read_profile(std::uint32_t step) const;
  Status test(Runner& runner, TextSink* console, Commit how = Commit::kNo);
  Reply commit(Runner& runner, TextSink* console, Commit how);
  Reply commit_from_ram(Runner& runner, TextSink& console, Commit how);

  bool gpu_is_in_use() const;
  void describe_gpu(TextSink& sink, const Plan& plan) const;

  // `conclude` and `report` turn a status into a reply. The reply's error text is stored in
  // `text_`.
  Reply conclude(const Plan& plan, Status status, std::int64_t value = 0);
  Reply report(Status status, std::string_view detail = {});

  platform::Board board_;
  KernelTable kernels_;
  Greeting greeting_;
  GuardedMemory memory_;
  RamPlan ram_plan_;
  std::uint32_t run_stack_bytes_ = 0;
  Settings settings_;  // The settings that the host requested, which may differ from those in use.
  std::uint8_t threads_ = 1;
  std::optional<Runner> runner_;
  std::array<char, 256> text_{};
};

}  // namespace ingot::monitor
