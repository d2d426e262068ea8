// Puts a plan on a board for a trial or an update, at the least cost to the board's rollback.
#pragma once

#include "tools/device/client.h"

namespace ingot::tools {

struct Placement {
  monitor::Slot slot = monitor::Slot::kSpare;
  bool is_in_ram = false;
};

// For a plan that is only tried. It is used where it lies if the board has it, and otherwise goes
// to the spare slot or to RAM. Throws if that would erase the rollback, unless the user allows it.
Placement place_for_trial(Client& client, const Plan& plan, bool may_erase_rollback);

// Makes `plan` the one that the board boots, if it passes its self-test there. Returns false if the
// board had it already.
bool update_board(const Plan& plan, const DeviceOptions& options, bool allows_unchecked,
                  const OnProgress& on_progress, TextSink& tap);

// Has a monitor return to the plan that it had before its last update. Returns false if the monitor
// is too old to tell whether that is another plan.
bool roll_back(const DeviceOptions& options);

}  // namespace ingot::tools
