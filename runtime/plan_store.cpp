// The logic of a plan update that all storage media share.
#include <ingot/plan_store.h>

#include <cstring>

namespace ingot {

Status PlanStore::refusal() const {
  return {.code = refusal_, .value = refusal_ == Code::kOldCounter ? least_counter_ : 0};
}

Result<SignedPlan> PlanStore::check(std::span<const std::byte> bytes) const {
  if (key_ == nullptr) return SignedPlan{bytes};
  return key_->check(bytes, least_counter_);
}

Status PlanStore::begin(std::size_t plan_bytes) {
  plan_bytes_ = written_bytes_ = 0;
  if (plan_bytes == 0) return {.code = Code::kNotAPlan};
  if (plan_bytes > capacity_bytes())
    return {.code = Code::kStoreTooSmall, .value = static_cast<std::int64_t>(capacity_bytes())};
  is_deferred_ = update_erases_previous();
  if (!is_deferred_ && !prepare(plan_bytes)) return {.code = Code::kStoreFault};
  plan_bytes_ = plan_bytes;
  return {};
}

bool PlanStore::continues_current(std::span<const std::byte> bytes) const {
  const std::span<const std::byte> plan = current();
  return plan.size() == plan_bytes_ &&
         std::memcmp(&plan[written_bytes_], bytes.data(), bytes.size()) == 0;
}

bool PlanStore::store(std::span<const std::byte> bytes) {
  if (is_deferred_) {
    if (continues_current(bytes)) return true;
    is_deferred_ = false;
    if (!prepare(plan_bytes_)) return false;
    if (written_bytes_ != 0 && !append(0, current().first(written_bytes_), false)) return false;
  }
  return append(written_bytes_, bytes, written_bytes_ + bytes.size() == plan_bytes_);
}

Status PlanStore::write(std::span<const std::byte> bytes) {
  if (plan_bytes_ == 0 || bytes.size() > plan_bytes_ - written_bytes_)
    return {.code = Code::kUpdateOutOfOrder};
  if (bytes.empty()) return {};
  if (!store(bytes)) {
    plan_bytes_ = written_bytes_ = 0;
    return {.code = Code::kStoreFault};
  }
  written_bytes_ += bytes.size();
  return {};
}

std::span<const std::byte> PlanStore::incoming() const {
  if (plan_bytes_ == 0 || written_bytes_ != plan_bytes_) return {};
  return is_deferred_ ? current() : std::span(incoming_data(), plan_bytes_);
}

Status PlanStore::commit(KernelTable kernels, const RunnerOptions& memory,
                         const CommitOptions& options) {
  if (incoming().empty()) return {.code = Code::kUpdateOutOfOrder};
  const Result<SignedPlan> checked = check(incoming());
  if (!checked) return checked.error();
  const Result<Plan> plan = Plan::open(checked->bytes, kernels);
  if (!plan) return plan.error();
  // Ask the hook before creating a runner, because `Runner::create` resets the state, and a
  // rejected plan must not change the state.
  if (options.hook != nullptr && !options.hook->accepts(*plan))
    return {.code = Code::kPlanRejected};
  Result<Runner> runner = Runner::create(*plan, memory);
  if (!runner) return runner.error();
  return test_and_commit(*runner, *checked, options);
}

Status PlanStore::commit(Runner& runner, const CommitOptions& options) {
  const Plan& plan = runner.plan();
  if (plan.bytes().data() != incoming().data()) return {.code = Code::kUpdateOutOfOrder};
  const Result<SignedPlan> checked = check(incoming());
  if (!checked) return checked.error();
  if (options.hook != nullptr && !options.hook->accepts(plan)) return {.code = Code::kPlanRejected};
  return test_and_commit(runner, *checked, options);
}

Status PlanStore::test_and_commit(Runner& runner, const SignedPlan& checked,
                                  const CommitOptions& options) {
  const Status status = self_test(runner, options.tap, options.extra_tests);
  if (!status && (status.code != Code::kSelfTestIncomplete || !options.allows_unchecked))
    return status;
  plan_bytes_ = written_bytes_ = 0;
  if (is_deferred_) return {};
  return make_current(key_ != nullptr ? checked.bytes : runner.plan().bytes());
}

Status PlanStore::roll_back() {
  const Status status = restore_previous();
  if (status) plan_bytes_ = written_bytes_ = 0;
  return status;
}

}  // namespace ingot
