// `ingot selftest`: runs a plan's self-test on a device, and prints the report as TAP.
#include "host/error.h"
#include "tools/cli/commands.h"
#include "tools/device/device.h"
#include "tools/files/key_file.h"
#include "tools/files/plan_file.h"

namespace ingot::tools {

void execute(SelfTestCommand command) {
  PlanFile plan(command.plan);
  command.device.trailer = trailer_of(plan.file());
  plan.select(command.entry);
  require(plan->has_self_test(), "{} has no self-test; compile it without --no-self-test",
          command.plan.string());
  Device device(*plan, command.device);
  LinePrinter tap(stdout);
  Verdict verdict(*plan, tap);
  try {
    device.self_test(verdict);
  } catch (const Error& error) {
    print("{}", verdict.line());
    fail("{} failed its self-test: {}", command.plan.string(), error.what());
  }
  print("# passed on {}\n{}", describe(device.setup()), verdict.line());
}

}  // namespace ingot::tools
