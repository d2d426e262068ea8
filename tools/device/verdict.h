// Reads a self-test's TAP for how much it checked. Monitors of the first release do not count that,
// and report a pass however many steps they skip.
#pragma once

#include <ingot/text.h>

#include <string>

namespace ingot::tools {

// Passes every line on but the device's own count.
class Verdict final : public TextSink {
 public:
  Verdict(const Plan& plan, TextSink& tap) : step_count_(plan.step_count()), tap_(tap) {}

  void write(std::string_view text) override;

  std::size_t skipped_steps() const { return skipped_steps_; }
  // Such as "# checked 9 of 11 steps", with its line end.
  std::string line() const;

 private:
  std::size_t step_count_;
  TextSink& tap_;
  std::string line_;
  std::size_t reported_steps_ = 0;
  std::size_t skipped_steps_ = 0;
};

// Throws if the plan's self-test would leave steps unchecked on a monitor. `advice` ends the
// message.
void require_every_step_checked(const Plan& plan, bool monitor_runs_probes,
                                std::string_view advice);

}  // namespace ingot::tools
