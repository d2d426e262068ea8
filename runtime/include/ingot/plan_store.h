// Updates of a plan in the field.
//
//   store.begin(size);
//   while (auto packet = radio.receive()) store.write(*packet);
//   store.commit(kernels, {.arena = arena});
//
// Until `commit` succeeds the old plan stays current, whatever fails and whenever power is lost.
// <ingot/slot_store.h> keeps plans in flash, and <ingot/file_store.h> in a file.
#pragma once

#include <ingot/self_test.h>

namespace ingot {

// An application's last word on a new plan: its signature, its version, its inputs and outputs.
class CommitHook {
 public:
  // The plan has opened, and none of its steps has run.
  virtual bool accepts(const Plan& plan) = 0;

 protected:
  ~CommitHook() = default;
};

struct CommitOptions {
  CommitHook* hook = nullptr;
  // For the self-test.
  TextSink* tap = nullptr;
  std::span<ExtraTest* const> extra_tests = {};
  // Whether to commit a plan whose self-test finds no fault, but leaves steps unchecked.
  bool allows_unchecked = false;
};

class PlanStore {
 public:
  PlanStore(const PlanStore&) = delete;
  PlanStore& operator=(const PlanStore&) = delete;

  // For `Plan::open`; empty if there is none. It stays valid until `commit` or `roll_back`.
  virtual std::span<const std::byte> current() const = 0;
  // The largest plan that it can take.
  virtual std::size_t capacity_bytes() const = 0;
  // The intact plan that `roll_back` would make current. It is empty if there is none, or if the
  // store cannot show it. It stays valid until `write`, `commit` or `roll_back`.
  virtual std::span<const std::byte> previous() const { return {}; }
  // Whether a new plan would be written over the one that `roll_back` returns to.
  virtual bool update_erases_previous() const { return true; }

  // Starts an update, and drops any that was under way. The previous plan survives until `write`
  // gets a byte that the current plan does not have, so installing the current plan again keeps it.
  Status begin(std::size_t plan_bytes);
  // The next bytes, in pieces of any size.
  Status write(std::span<const std::byte> bytes);
  std::size_t written_bytes() const { return written_bytes_; }
  // The new plan once all of it is written, and otherwise empty.
  std::span<const std::byte> incoming() const;

  // Makes the new plan current if it opens, the hook accepts it, and it passes its self-test. That
  // overwrites the arena and the state in `memory`. A plan that is never committed never becomes
  // current or previous.
  Status commit(KernelTable kernels, const RunnerOptions& memory,
                const CommitOptions& options = {});
  // The same with a runner of `incoming()`.
  Status commit(Runner& runner, const CommitOptions& options = {});

  // Returns to the plan that the last update replaced. It fails if that would change nothing.
  Status roll_back();

 protected:
  PlanStore() = default;
  ~PlanStore() = default;

 private:
  // What a medium does. Each returns false on a fault.
  virtual bool prepare(std::size_t plan_bytes) = 0;
  virtual bool append(std::size_t offset, std::span<const std::byte> bytes, bool is_last) = 0;
  virtual const std::byte* incoming_data() const = 0;
  virtual Status make_current(std::span<const std::byte> plan) = 0;
  virtual Status restore_previous() = 0;

  bool continues_current(std::span<const std::byte> bytes) const;
  bool store(std::span<const std::byte> bytes);

  std::size_t plan_bytes_ = 0;  // Zero unless an update is under way.
  std::size_t written_bytes_ = 0;
  // The bytes so far are those of the current plan, and the medium has not been touched.
  bool is_deferred_ = false;
};

}  // namespace ingot
