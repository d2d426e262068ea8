// `PlanStore`, the interface for replacing a deployed device's plan safely.
//
//   store.begin(size);
//   while (auto packet = radio.receive()) store.write(*packet);
//   store.commit(kernels, {.arena = arena});
//
// The old plan stays current until `commit` succeeds, even after an error or a loss of power.
// <ingot/slot_store.h> implements a store in flash, and <ingot/file_store.h> a store in a file.
//
// A store that has a `PublicKey` commits, boots and returns to only the plans that this key has
// signed, and never to one with a lower security counter than it has committed.
#pragma once

#include <ingot/self_test.h>
#include <ingot/signature.h>

namespace ingot {

// Lets the application reject a new plan before it is committed, for example because of the plan's
// version, inputs or outputs.
class CommitHook {
 public:
  // Returns false to reject `plan`. The store calls this after the plan has been opened and before
  // any of its steps has run.
  virtual bool accepts(const Plan& plan) = 0;

 protected:
  ~CommitHook() = default;
};

struct CommitOptions {
  CommitHook* hook = nullptr;
  // `tap` and `extra_tests` are passed to the `self_test` that runs before a plan is committed.
  TextSink* tap = nullptr;
  std::span<ExtraTest* const> extra_tests = {};
  // If true, a plan is committed even if its self-test could not check every step, provided that
  // the self-test found no fault.
  bool allows_unchecked = false;
};

class PlanStore {
 public:
  PlanStore(const PlanStore&) = delete;
  PlanStore& operator=(const PlanStore&) = delete;

  // Returns the bytes of the current plan, to pass to `Plan::open`, or an empty span if no plan is
  // stored. The span stays valid until `commit` or `roll_back` is called. With a key, the plan's
  // signature has been verified, and the span includes its trailer.
  virtual std::span<const std::byte> current() const = 0;
  // Returns why the key refused the stored plan, if that is why `current()` is empty.
  Status refusal() const;
  // Returns the store's key, or null if it takes unsigned plans.
  const PublicKey* key() const { return key_; }
  // Returns the lowest security counter that the store accepts.
  std::uint32_t least_counter() const { return least_counter_; }
  // Checks the signature and the counter of the plan in `bytes`. A store with no key accepts any
  // bytes, and returns them all.
  Result<SignedPlan> check(std::span<const std::byte> bytes) const;
  // Returns the size of the largest plan that the store can hold.
  virtual std::size_t capacity_bytes() const = 0;
  // Returns the plan that `roll_back` would make current. The span is empty if there is no intact
  // previous plan, or if this kind of store cannot expose it. The span stays valid until `write`,
  // `commit` or `roll_back` is called.
  virtual std::span<const std::byte> previous() const { return {}; }
  // Returns true if writing a new plan would overwrite the plan that `roll_back` restores.
  virtual bool update_erases_previous() const { return true; }

  // Starts receiving a new plan of `plan_bytes` bytes, and abandons any update in progress. The
  // previous plan is kept at least until `write` receives data that differs from the current plan,
  // so reinstalling the current plan does not lose the ability to roll back.
  Status begin(std::size_t plan_bytes);
  // Appends the next part of the new plan. Parts may have any size.
  Status write(std::span<const std::byte> bytes);
  std::size_t written_bytes() const { return written_bytes_; }
  // Returns the new plan's bytes once all of them have been written, and an empty span before that.
  // Their signature is not yet verified, so `check` them before you open them.
  std::span<const std::byte> incoming() const;

  // Makes the new plan current, provided that it passes `check`, it opens, `options.hook` accepts
  // it, and it passes its self-test, in that order. The self-test overwrites the arena and the
  // state in `memory`. A plan that is not committed never becomes the current or the previous plan.
  Status commit(KernelTable kernels, const RunnerOptions& memory,
                const CommitOptions& options = {});
  // Commits the new plan using `runner`, which the caller has already created for the plan in
  // `incoming()`. The signature, the hook and the self-test must pass, as in the other overload.
  Status commit(Runner& runner, const CommitOptions& options = {});

  // Restores the plan that the last update replaced. Fails if there is no such plan, if it is
  // identical to the current one, or if it does not pass `check`.
  Status roll_back();

 protected:
  PlanStore() = default;
  explicit PlanStore(const PublicKey* key)
      : key_(key), least_counter_(key != nullptr ? key->least_counter() : 0) {}
  ~PlanStore() = default;

  void raise_least_counter(std::uint32_t counter) {
    if (counter > least_counter_) least_counter_ = counter;
  }
  void set_refusal(Code code) { refusal_ = code; }

 private:
  // The operations that each storage medium implements. Those that return `bool` return false if
  // the medium fails.
  virtual bool prepare(std::size_t plan_bytes) = 0;
  virtual bool append(std::size_t offset, std::span<const std::byte> bytes, bool is_last) = 0;
  virtual const std::byte* incoming_data() const = 0;
  // With a key, `plan` includes its trailer, and the store must raise its least counter.
  virtual Status make_current(std::span<const std::byte> plan) = 0;
  virtual Status restore_previous() = 0;

  bool continues_current(std::span<const std::byte> bytes) const;
  bool store(std::span<const std::byte> bytes);
  Status test_and_commit(Runner& runner, const SignedPlan& checked, const CommitOptions& options);

  const PublicKey* key_ = nullptr;
  std::size_t plan_bytes_ = 0;  // The size of the new plan, or zero if no update is in progress.
  std::size_t written_bytes_ = 0;
  // True while all the bytes received in this update match the current plan. Nothing is written to
  // the medium until they differ.
  bool is_deferred_ = false;
  Code refusal_ = Code::kOk;
  std::uint32_t least_counter_ = 0;
};

}  // namespace ingot
