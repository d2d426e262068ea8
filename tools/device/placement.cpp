// Decides whether an uploaded plan goes to the spare flash slot or to RAM, and carries out updates.
#include "tools/device/placement.h"

#include "format/header.h"
#include "host/describe.h"
#include "host/error.h"
#include "monitor/ram_plan.h"
#include "tools/device/capacity.h"
#include "tools/device/verdict.h"
#include "tools/files/plan_file.h"

namespace ingot::tools {
namespace {

using monitor::Command;
using monitor::Inventory;
using monitor::Slot;

std::uint32_t bytes_in(const Plan& plan) { return static_cast<std::uint32_t>(plan.bytes().size()); }

monitor::PlanIdentity identity_of(const Plan& plan) {
  return {bytes_in(plan), read_header(plan.bytes().data()).checksum};
}

// Asks the monitor which plans it stores. Returns nothing if the monitor is too old to have
// `kListPlans`, in which case it cannot hold a plan in RAM either.
std::optional<Inventory> list_plans(Client& client) {
  const monitor::Reply reply = client.try_call({{.command = Command::kListPlans}});
  if (reply.head.outcome == monitor::Outcome::kUnknownCommand) return std::nullopt;
  const auto inventory = monitor::parse<Inventory>(reply.data);
  if (reply.head.outcome != monitor::Outcome::kOk || !inventory)
    fail("the monitor's list of its plans is malformed");
  return inventory->head;
}

void check_fit_on(Client& client, const Plan& plan) {
  const auto has_kernel = [&](std::string_view name) {
    return client.call({{.command = Command::kHasKernel}, std::as_bytes(std::span(name))})
               .head.value != 0;
  };
  check_fit(plan, {client.greeting().max_plan_bytes - client.trailer().size(),
                   client.greeting().max_ram_bytes, has_kernel});
}

// Returns the RAM needed to run the plan if the plan's own bytes are also held in RAM.
std::uint64_t ram_bytes_with(const Client& client, const Plan& plan) {
  const auto bytes = static_cast<std::uint32_t>(bytes_in(plan) + client.trailer().size());
  return monitor::RamPlan::taken_bytes(bytes) + monitor::GuardedMemory::needed_bytes(plan);
}

bool fits_in_ram(const Client& client, const Plan& plan) {
  return ram_bytes_with(client, plan) <= client.greeting().max_ram_bytes;
}

void upload(Client& client, const Plan& plan, bool to_ram, const OnProgress& on_progress = {}) {
  const Bytes bytes = client.upload_for(plan);
  monitor::RequestHead begin{.command = Command::kBeginPlan,
                             .count = static_cast<std::uint32_t>(bytes.size())};
  if (to_ram) {
    begin.command = Command::kBeginPlanInRam;
    begin.offset = static_cast<std::uint32_t>(monitor::GuardedMemory::needed_bytes(plan));
  }
  client.call({begin});
  client.send({.command = Command::kWritePlan}, bytes, on_progress);
}

constexpr monitor::Settings kUsualSettings;
constexpr monitor::Settings kCpuSettings{.backend = monitor::Backend::kCpu};

monitor::Request load_request(Slot slot, const monitor::Settings& settings = kUsualSettings) {
  return {{.command = Command::kLoad, .index = static_cast<std::uint32_t>(slot)},
          bytes_of(settings)};
}

// Runs the plan's self-test on the host, and throws if it fails. A plan runs on any machine, so
// this catches a bad plan before its upload erases the board's rollback plan.
void test_on_this_machine(const Plan& plan) {
  if (!custom_operators_of(plan).empty()) return;  // Only the board has their code.
  Client here({}, &plan);
  upload(here, plan, /*to_ram=*/false);
  here.call(load_request(Slot::kSpare, kCpuSettings));
  TextBuffer unheard{std::span<char>()};
  const monitor::Reply reply = here.try_call({{.command = Command::kSelfTest}}, &unheard);
  if (reply.head.outcome == monitor::Outcome::kOk || reply.head.code == Code::kSelfTestIncomplete)
    return;
  fail("it fails its self-test on this machine, so it was not sent: {}",
       describe({reply.head.code, reply.head.step, reply.head.value}, &plan));
}

// Returns whether an upload is certain not to erase a rollback plan, on a monitor too old to list
// its plans. That holds if the monitor keeps new plans in memory, if its spare slot holds a plan
// from an earlier trial, or if it has no intact plan at all.
bool surely_has_room(Client& client) {
  if (client.has_file_store()) return true;
  if (client.try_call(load_request(Slot::kSpare)).head.outcome == monitor::Outcome::kOk)
    return true;
  const Code boot = client.try_call(load_request(Slot::kBoot)).head.code;
  return boot == Code::kNotAPlan || boot == Code::kPlanDamaged;
}

}  // namespace

Placement place_for_trial(Client& client, const Plan& plan, bool may_erase_rollback) {
  check_fit_on(client, plan);
  const std::optional<Inventory> inventory = list_plans(client);
  // Only an upload shows whether a monitor with a key accepts this file's signature.
  const bool may_use_stored = client.greeting().has_key == 0 || !fits_in_ram(client, plan);
  bool to_ram = false;
  if (!inventory) {
    require(may_erase_rollback || surely_has_room(client),
            "this monitor is too old to tell which plans it holds, and trying a plan on it erases "
            "any that `ingot rollback` would return to; install a new monitor, or give "
            "--erase-rollback");
  } else if (may_use_stored && inventory->boot == identity_of(plan)) {
    return {.slot = Slot::kBoot};
  } else if (may_use_stored && inventory->previous == identity_of(plan)) {
    return {.slot = Slot::kPrevious};
  } else if (inventory->update_erases_previous != 0) {
    to_ram = fits_in_ram(client, plan);
    require(to_ram || may_erase_rollback,
            "the board has no room to try this plan: its spare slot holds the one that `ingot "
            "rollback` returns to, and in RAM it would need {} bytes of the {} that there are; "
            "give --erase-rollback to use that slot",
            with_commas(ram_bytes_with(client, plan)),
            with_commas(client.greeting().max_ram_bytes));
  }
  upload(client, plan, to_ram);
  return {.is_in_ram = to_ram};
}

bool update_board(const Plan& plan, const DeviceOptions& options, bool allows_unchecked,
                  const OnProgress& on_progress, TextSink& tap) {
  Client client(options, &plan);
  check_fit_on(client, plan);
  const std::optional<Inventory> inventory = list_plans(client);
  // Monitors too old to list their plans are exactly those that cannot run the self-test's probes
  // (its checks of single steps on seeded inputs).
  if (!allows_unchecked)
    require_every_step_checked(plan, inventory.has_value(), ", or give --allow-unchecked");
  if (!inventory) {
    note(
        "this monitor is too old to tell which plans it holds; if it boots this one already, this "
        "one also becomes its rollback");
  }
  // The plan is uploaded even if it seems to be installed already. The board then compares it byte
  // for byte with its boot plan, and erases nothing if they are equal.
  const bool is_installed = inventory && inventory->boot == identity_of(plan);
  // To a monitor with a key, the same plan with another trailer is a new one.
  const bool has_key = client.greeting().has_key != 0;
  if (!has_key && !options.trailer.empty()) note(kNoKeyNote);
  const bool needs_rollbacks_slot =
      inventory && inventory->update_erases_previous != 0 && (!is_installed || has_key);
  // A plan staged in RAM overwrites the rollback's slot only after it has fully arrived and has
  // passed its self-test.
  const bool via_ram = needs_rollbacks_slot && fits_in_ram(client, plan);
  if (inventory ? needs_rollbacks_slot && !via_ram : !client.has_file_store())
    test_on_this_machine(plan);
  bool is_committing = false;
  try {
    upload(client, plan, via_ram, on_progress);
    client.call(load_request(Slot::kSpare));
    is_committing = true;
    client.call({{.command = Command::kCommit, .index = allows_unchecked ? 1U : 0U}}, &tap);
  } catch (const Error& error) {
    if (is_committing && dynamic_cast<const LinkLost*>(&error) != nullptr) {
      fail("{}\n  the board may now boot either the old plan or the new; flash it again to be sure",
           error.what());
    }
    if (!needs_rollbacks_slot || via_ram) throw;
    fail(
        "{}\n  the board still boots its plan, but may have lost its rollback: this plan is too "
        "large for its RAM, and had to go to that slot",
        error.what());
  }
  return !is_installed || has_key;
}

bool roll_back(const DeviceOptions& options) {
  Client client(options, nullptr);
  const bool knows_its_plans = list_plans(client).has_value();
  client.call({{.command = Command::kRollBack}});
  return knows_its_plans;
}

}  // namespace ingot::tools
