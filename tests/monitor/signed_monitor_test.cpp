// Tests that no command makes a monitor with a key run a plan which that key has not signed.
#include "tests/monitor/conversation.h"
#include "tests/runtime/test_keys.h"

namespace ingot::monitor {
namespace {

using testing::sign;

struct KeyedConversation : Conversation {
  KeyedConversation() {
    key = &own_key;
    board.ram_bytes = board.ram.size();
  }

  void load_slot(Slot slot) {
    send({.command = Command::kLoad, .index = static_cast<std::uint32_t>(slot)},
         bytes_of(Settings{}));
  }
  void check_nothing_runs() {
    for (const Command command : {Command::kRun, Command::kSelfTest, Command::kProfile,
                                  Command::kCommit, Command::kSelect}) {
      send({.command = command, .count = 1});
      check_refusal(Outcome::kNoPlan, "no plan is loaded");
    }
  }

  PublicKey own_key = testing::key_of(testing::kOurPair);
};

TEST_CASE_FIXTURE(KeyedConversation, "a refused plan runs neither from the store nor from RAM") {
  board.flash(sign(lookup, 5));
  RequestHead begin = kToStore;
  SUBCASE("the store") {}
  SUBCASE("RAM") { begin = {.command = Command::kBeginPlanInRam, .offset = 32}; }
  Bytes changed = sign(lookup, 5);
  changed[lookup.size() - 1] ^= std::byte{1};
  for (const auto& [plan, cause] : {std::pair(lookup, "not signed"),
                                    {changed, "was changed"},
                                    {sign(lookup, 5, testing::kOtherPair), "another key"},
                                    {sign(lookup, 4), "too old (the least is 5)"}}) {
    line.incoming.clear();
    load(plan, {}, begin);
    check_refusal(Outcome::kFailed, cause);
    check_nothing_runs();
    CHECK(printed("ok 2 - step 0"));  // The old plan has booted.
  }
  load(sign(lookup, 6), {}, begin);
  send({.command = Command::kCommit});
  CHECK(play().head.outcome == Outcome::kOk);
  line.incoming.clear();
  send({.command = Command::kRollBack});
  check_refusal(Outcome::kFailed, "too old (the least is 6)");
}

TEST_CASE_FIXTURE(KeyedConversation,
                  "unsigned plans in the slots are not booted, loaded or restored") {
  board.flash(lookup, 0);
  SUBCASE("alone") {
    load_slot(Slot::kBoot);
    check_refusal(Outcome::kFailed, "not signed");
    CHECK(printed("Bail out! the plan is not signed"));
    CHECK(!booted);
  }
  SUBCASE("as the rollback") {
    board.flash(sign(lookup, 0), 1);
    send({.command = Command::kRollBack});
    check_refusal(Outcome::kFailed, "no earlier plan");
    load_slot(Slot::kPrevious);
    check_refusal(Outcome::kFailed, "not an Ingot plan");
  }
  check_nothing_runs();
}

}  // namespace
}  // namespace ingot::monitor
