// Counts how many steps a self-test checked, from its TAP output. The host must count them because
// monitors of the first release do not, and report a pass however many steps they skip.
#pragma once

#include <ingot/text.h>

#include <string>

namespace ingot::tools {

// Counts the checked and skipped steps in a self-test's TAP output. It forwards every line to
// `tap`, except for the device's own "# checked" summary.
class Verdict final : public TextSink {
 public:
  Verdict(const Plan& plan, TextSink& tap) : step_count_(plan.step_count()), tap_(tap) {}

  void write(std::string_view text) override;

  std::size_t skipped_steps() const { return skipped_steps_; }
  // Returns the summary line, such as "# checked 9 of 11 steps", including its newline.
  std::string line() const;

 private:
  std::size_t step_count_;
  TextSink& tap_;
  std::string line_;
  std::size_t reported_steps_ = 0;
  std::size_t skipped_steps_ = 0;
};

// Throws if the plan's self-test would leave any step unchecked on a monitor. `monitor_runs_probes`
// is false for an old monitor that cannot run probes (checks of single steps on seeded inputs).
// `advice` is appended to the message.
void require_every_step_checked(const Plan& plan, bool monitor_runs_probes,
                                std::string_view advice);

}  // namespace ingot::tools
