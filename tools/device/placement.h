// Uploads a plan to a board, either for a trial run or as an update. It preserves the board's
// rollback (the previous plan, which `ingot rollback` restores) whenever it can.
#pragma once

#include "tools/device/client.h"

namespace ingot::tools {

struct Placement {
  monitor::Slot slot = monitor::Slot::kSpare;
  bool is_in_ram = false;
};

// Places a plan that will be run on a board but not installed. If the board already stores the
// plan, that copy is used. Otherwise the plan is uploaded to the spare slot or to RAM. Throws if
// the upload would erase the rollback plan and `may_erase_rollback` is false.
Placement place_for_trial(Client& client, const Plan& plan, bool may_erase_rollback);

// Installs `plan` as the board's boot plan if it passes its self-test on the board, and throws
// otherwise. Returns false if the board was already booting this plan and has no key, to which
// the same plan may be new by its counter.
bool update_board(const Plan& plan, const DeviceOptions& options, bool allows_unchecked,
                  const OnProgress& on_progress, TextSink& tap);

// Makes a monitor restore the plan that it had before its last update. Returns false if the monitor
// is too old to tell whether the restored plan differs from the current one.
bool roll_back(const DeviceOptions& options);

}  // namespace ingot::tools
