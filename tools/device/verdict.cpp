// Implements the count of checked steps, from a self-test's output or from the plan itself.
#include "tools/device/verdict.h"

#include "host/error.h"
#include "host/print.h"
#include "runtime/probe.h"

namespace ingot::tools {

void Verdict::write(std::string_view text) {
  for (const char character : text) {
    line_ += character;
    if (character != '\n') continue;
    // Step names are printed without '#', so "# SKIP" can only be a TAP directive.
    const std::size_t title = line_.find(" - ");
    if (title != std::string::npos && line_.compare(title, 8, " - step ") == 0 &&
        (line_.starts_with("ok ") || line_.starts_with("not ok "))) {
      reported_steps_ += line_.find("# SKIP") == std::string::npos ? 1U : 0U;
      skipped_steps_ += line_.find("# SKIP unchecked") != std::string::npos ? 1U : 0U;
    }
    if (!line_.starts_with("# checked ")) tap_ << line_;
    line_.clear();
  }
}

std::string Verdict::line() const {
  return fmt::format("# checked {} of {} steps\n", reported_steps_, step_count_);
}

void require_every_step_checked(const Plan& plan, bool monitor_runs_probes,
                                std::string_view advice) {
  const fb::SelfTest& test = *plan.root().self_test();
  Coverage coverage(test);
  std::size_t with_probes = 0;
  std::size_t without_probes = 0;
  for (std::uint32_t i = 0; i < plan.step_count(); ++i) {
    with_probes += coverage.has_step(i) ? 0U : 1U;
    without_probes += at(test.steps(), i).check() == fb::Check::Unchecked ? 1U : 0U;
  }
  require(with_probes == 0,
          "its self-test leaves {} of {} unchecked; compile the model again with this release{}",
          with_commas(with_probes), count_of(plan.step_count(), "step"), advice);
  require(monitor_runs_probes || without_probes == 0,
          "this monitor is too old to check {} of the plan's {}; install a new monitor{}",
          with_commas(without_probes), count_of(plan.step_count(), "step"), advice);
}

}  // namespace ingot::tools
