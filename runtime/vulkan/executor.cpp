#include "runtime/vulkan/executor.h"

#include <algorithm>
#include <cstring>

#include "runtime/copy_bytes.h"
#include "runtime/schema.h"

namespace ingot::vulkan {
namespace {

using enum Job::Kind;

static_assert(binding_of(fb::Region::None) == kStatusBinding);
fb::Operand status_word() { return {0, sizeof kNoFault, fb::Region::None}; }

bool for_each_moved(const Mirrors& mirrors, const Hulls& hulls, bool (Buffer::*call)() const) {
  for (std::size_t i = 0; i < kBindings; ++i) {
    if (hulls.bytes[i].size() != 0 && !(mirrors[i].host().*call)()) return false;
  }
  return true;
}

}  // namespace

Executor::Executor(const Plan& plan, const Tables& tables, TextBuffer& reason)
    : root_(plan.root()),
      steps_(tables.steps),
      records_(tables.records),
      device_(reason),
      mirrors_{Mirror(device_), Mirror(device_), Mirror(device_), Mirror(device_)},
      cache_(device_),
      program_(device_, root_, tables.pipelines),
      stopwatch_(device_),
      queue_(device_) {
  schedule(plan, steps_);
}

bool Executor::open(const Options& options) {
  return device_.open(options) && queue_.open(options.timeout_ms) &&
         open_mirrors(options.always_stage || !has_unified_memory(device_)) &&
         cache_.open(options.pipeline_cache) && program_.open(mirrors_, cache_.handle()) &&
         stopwatch_.open(root_.steps()->size()) && record_segments();
}

bool Executor::open_mirrors(bool is_staged) {
  const fb::Operand constants(0, root_.constants()->size(), fb::Region::Constants);
  const std::array<std::size_t, kBindings> bytes{
      sizeof kNoFault, constants.bytes(),
      std::size_t{external_offset(root_)} + root_.external_bytes(),
      std::size_t{saved_state(root_).offset()} + root_.state_bytes()};
  for (std::size_t i = 0; i < kBindings; ++i) {
    if (!mirrors_[i].open(bytes[i], is_staged)) return false;
  }
  copy_bytes(constant_bytes(root_, constants), mapped(constants).data());
  if (!mirror(constants.region()).host().flush() ||
      (is_staged && !move_alone(constants, &Mirror::send)))
    return false;
  mirror(constants.region()).drop_staging();
  return true;
}

bool Executor::record_segments() {
  for (std::uint32_t i = 0; i < steps_.size(); ++i) {
    const Range segment = steps_[i].segment;
    if (segment.begin == i && segment.size() != 0 && !record(records_[i].commands, usual_job(i)))
      return false;
  }
  return true;
}

// The self-test takes single steps and reads what they write, so one step is never a whole run.
Job Executor::usual_job(std::uint32_t step) const {
  const Range segment = steps_[step].segment;
  const bool is_whole =
      segment.size() == steps_.size() && segment.size() > 1 && root_.outputs()->size() != 0;
  return {.kind = !is_whole                  ? kPart
                  : root_.state_bytes() != 0 ? kNextRun
                                             : kFirstRun,
          .steps = segment};
}

Hulls Executor::sent_by(const Job& job) const {
  Hulls hulls;
  hulls.add(root_, status_word());
  for_each_sent(root_, steps_, job, [&](const fb::Operand& operand) { hulls.add(root_, operand); });
  return hulls;
}

Hulls Executor::fetched_by(const Job& job) const {
  Hulls hulls;
  hulls.add(root_, status_word());
  for_each_fetched(root_, steps_, job,
                   [&](const fb::Operand& operand) { hulls.add(root_, operand); });
  return hulls;
}

bool Executor::record(VkCommandBuffer& commands, const Job& job) const {
  if (!queue_.begin(commands)) return false;
  const Hulls sent = sent_by(job);
  for (std::size_t i = 0; i < kBindings; ++i) mirrors_[i].send(commands, sent.bytes[i]);
  if (job.kind == kNextRun) {
    VkBuffer state = mirrors_[binding_of(fb::Region::State)].bound();
    const VkBufferCopy save{0, saved_state(root_).offset(), root_.state_bytes()};
    device_.api().vkCmdCopyBuffer(commands, state, state, 1, &save);
  }
  queue_.barrier(commands);

  program_.bind(commands);
  if (job.is_timed) stopwatch_.start(commands, job.steps);
  for (std::uint32_t i = job.steps.begin; i < job.steps.end; ++i) {
    if (steps_[i].needs_barrier || job.is_timed) queue_.barrier(commands);
    program_.dispatch(commands, steps_[i], i);
    if (job.is_timed) stopwatch_.mark(commands, i + 1);
  }

  queue_.barrier(commands);
  const Hulls fetched = fetched_by(job);
  for (std::size_t i = 0; i < kBindings; ++i) mirrors_[i].fetch(commands, fetched.bytes[i]);
  queue_.barrier(commands, /*is_last=*/true);
  return queue_.end(commands);
}

std::uint32_t Executor::run(Runner& runner, Range steps) {
  expect(&runner.plan().root() == &root_);
  has_declined_ = stale_state_ != nullptr && stale_state_ != state_of(runner);
  if (steps.size() == 0 || has_declined_) return steps.begin;
  steps.end = std::min(steps.end, steps_[steps.begin].segment.end);
  if (steps.size() == steps_.size() && usual_job(0).kind != kPart) {
    const std::optional<std::uint32_t> fault =
        attempt(runner, {stale_state_ != nullptr ? kNextRun : kFirstRun, steps, is_timed_});
    if (!fault) return steps.begin;
    if (*fault == kNoFault) {
      if (root_.state_bytes() != 0) stale_state_ = state_of(runner);
      return steps.end;
    }
    steps.end = *fault;
  }
  // After a fault, the steps before it run again by themselves, since later ones may have
  // overwritten their results. The CPU then meets the very same data in the faulty step, and
  // reports it.
  while (steps.begin < steps.end && return_state(runner)) {
    const std::optional<std::uint32_t> fault = attempt(runner, {kPart, steps, is_timed_});
    if (!fault) break;
    if (*fault == kNoFault) return steps.end;
    steps.end = std::min(*fault, steps.end - 1);
  }
  return steps.begin;
}

std::optional<std::uint32_t> Executor::attempt(Runner& runner, const Job& job) {
  const Job usual = usual_job(job.steps.begin);
  const bool is_usual =
      job.kind == usual.kind && job.steps.size() == usual.steps.size() && !job.is_timed;
  if (!send(runner, job) || (!is_usual && !record(unusual_, job)) ||
      !queue_.run(is_usual ? records_[job.steps.begin].commands : unusual_))
    return std::nullopt;
  has_failed_run_ = job.kind == kNextRun;
  if (!for_each_moved(mirrors_, fetched_by(job), &Buffer::invalidate)) return std::nullopt;
  std::uint32_t fault = kNoFault;
  std::memcpy(&fault, mapped(status_word()).data(), sizeof fault);
  if (fault != kNoFault) return fault;

  has_failed_run_ = false;
  for_each_fetched(root_, steps_, job, [&](const fb::Operand& operand) {
    copy_bytes(mapped(operand), runner.write(operand).data());
  });
  for (std::uint32_t i = job.steps.begin; job.is_timed && i < job.steps.end; ++i)
    records_[i].nanoseconds = stopwatch_.nanoseconds(i);
  return kNoFault;
}

bool Executor::send(const Runner& runner, const Job& job) const {
  std::memcpy(mapped(status_word()).data(), &kNoFault, sizeof kNoFault);
  for_each_sent(root_, steps_, job, [&](const fb::Operand& operand) {
    copy_bytes(runner.read(operand), mapped(operand).data());
  });
  return for_each_moved(mirrors_, sent_by(job), &Buffer::flush);
}

bool Executor::move_alone(const fb::Operand& operand,
                          void (Mirror::*move)(VkCommandBuffer, Range) const) {
  if (!queue_.begin(unusual_)) return false;
  (mirror(operand.region()).*move)(unusual_,
                                   {operand.offset(), operand.offset() + operand.bytes()});
  queue_.barrier(unusual_, /*is_last=*/true);
  return queue_.end(unusual_) && queue_.run(unusual_);
}

// This is worth a try after most failures, since those leave the device's memory alone.
bool Executor::return_state(Runner& runner) {
  if (stale_state_ == nullptr || stale_state_ != state_of(runner)) return true;
  const fb::Operand held = has_failed_run_ ? saved_state(root_) : whole_state(root_);
  if (device_.is_lost() || queue_.is_busy() || !move_alone(held, &Mirror::fetch) ||
      !mirror(held.region()).host().invalidate())
    return false;
  copy_bytes(mapped(held), runner.write(whole_state(root_)).data());
  drop_state(runner);
  return true;
}

void Executor::drop_state(const Runner& runner) {
  if (stale_state_ == state_of(runner)) stale_state_ = nullptr;
}

}  // namespace ingot::vulkan
