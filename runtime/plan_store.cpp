#include <ingot/plan_store.h>

namespace ingot {

Status PlanStore::begin(std::size_t plan_bytes) {
  plan_bytes_ = written_bytes_ = 0;
  if (plan_bytes == 0) return {.code = Code::kNotAPlan};
  if (plan_bytes > capacity_bytes())
    return {.code = Code::kStoreTooSmall, .value = static_cast<std::int64_t>(capacity_bytes())};
  if (!prepare(plan_bytes)) return {.code = Code::kStoreFault};
  plan_bytes_ = plan_bytes;
  return {};
}

Status PlanStore::write(std::span<const std::byte> bytes) {
  if (plan_bytes_ == 0 || bytes.size() > plan_bytes_ - written_bytes_)
    return {.code = Code::kUpdateOutOfOrder};
  if (bytes.empty()) return {};
  if (!append(written_bytes_, bytes, written_bytes_ + bytes.size() == plan_bytes_)) {
    plan_bytes_ = written_bytes_ = 0;
    return {.code = Code::kStoreFault};
  }
  written_bytes_ += bytes.size();
  return {};
}

std::span<const std::byte> PlanStore::incoming() const {
  if (plan_bytes_ == 0 || written_bytes_ != plan_bytes_) return {};
  return {incoming_data(), plan_bytes_};
}

Status PlanStore::commit(KernelTable kernels, const RunnerOptions& memory,
                         const CommitOptions& options) {
  if (incoming().empty()) return {.code = Code::kUpdateOutOfOrder};
  const Result<Plan> plan = Plan::open(incoming(), kernels);
  if (!plan) return plan.error();
  // Creating a runner resets the state, which a rejected plan must leave alone.
  if (options.hook != nullptr && !options.hook->accepts(*plan))
    return {.code = Code::kPlanRejected};
  Result<Runner> runner = Runner::create(*plan, memory);
  return runner ? commit(*runner, {nullptr, options.tap, options.extra_tests}) : runner.error();
}

Status PlanStore::commit(Runner& runner, const CommitOptions& options) {
  const Plan& plan = runner.plan();
  if (plan.bytes().data() != incoming().data()) return {.code = Code::kUpdateOutOfOrder};
  if (options.hook != nullptr && !options.hook->accepts(plan)) return {.code = Code::kPlanRejected};
  if (const Status status = self_test(runner, options.tap, options.extra_tests); !status)
    return status;
  plan_bytes_ = written_bytes_ = 0;
  return make_current(plan.bytes());
}

Status PlanStore::roll_back() {
  const Status status = restore_previous();
  if (status) plan_bytes_ = written_bytes_ = 0;
  return status;
}

}  // namespace ingot
