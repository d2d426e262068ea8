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

// Carries out a host's requests on a board. It knows nothing of frames or lines: `serve` puts it
// behind a stream, and the `ingot` command calls it directly to run a plan on its own machine.
class Monitor {
 public:
  // `max_data_bytes` is the most that the caller can receive in one request.
  Monitor(const platform::Board& board, KernelTable kernels, std::uint32_t max_data_bytes);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor() { unload(); }

  // Loads the store's current plan and prints its self-test as TAP. False if there is a plan, and
  // it does not load or fails.
  bool boot(TextSink& console);

  // Safe for any request. The reply's data is valid until the next call.
  Reply handle(const Request& request, TextSink& console);

 private:
  enum class Commit : std::uint8_t { kNo, kIfPassed, kEvenIfUnchecked };

  Reply list_plans();
  Reply begin_plan(const RequestHead& request);
  Reply write_plan(const Request& request);
  Reply load(const Request& request);
  Reply load(std::span<const std::byte> bytes, const Settings& settings,
             std::string_view device = {});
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

  // These put their text in `text_`.
  Reply conclude(const Plan& plan, Status status, std::int64_t value = 0);
  Reply report(Status status, std::string_view detail = {});

  platform::Board board_;
  KernelTable kernels_;
  Greeting greeting_;
  GuardedMemory memory_;
  RamPlan ram_plan_;
  std::uint32_t run_stack_bytes_ = 0;
  Settings settings_;  // As the host asked for them.
  std::uint8_t threads_ = 1;
  std::optional<Runner> runner_;
  std::array<char, 256> text_{};
};

}  // namespace ingot::monitor
