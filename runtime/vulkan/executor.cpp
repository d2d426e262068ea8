// Records, submits and verifies the jobs that run a plan on a Vulkan device.
#include "runtime/vulkan/executor.h"

#include <algorithm>

#include "base/copy_bytes.h"
#include "format/schema.h"

namespace ingot::vulkan {
namespace {

using enum Job::Kind;

static_assert(binding_of(fb::Region::None) == kStatusBinding);

// The maximum number of attempts to download the model's state after a failure. A GPU usually works
// again after it has been reset, so a retry can succeed.
constexpr int kTriesForState = 3;

// Calls `call` (flush or invalidate) on the host side of each buffer that has a nonempty range in
// `hulls`. The status buffer is always included, because every submission uploads and downloads it.
bool for_each_moved(const Mirrors& mirrors, const CopyRanges& hulls, bool (Buffer::*call)() const) {
  for (std::size_t i = 0; i < kBindings; ++i) {
    const bool is_moved = i == kStatusBinding || hulls.bytes[i].size() != 0;
    if (is_moved && !(mirrors[i].host().*call)()) return false;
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
      receipts_(device_, mirrors_[kStatusBinding], program_.counter_of_route(kRoutes.size())),
      stopwatch_(device_),
      queue_(device_) {
  schedule(plan, steps_);
}

// The constants buffer serves as scratch space for rewriting the shaders, so `program_.open` must
// come before `load_constants`.
bool Executor::open(const Options& options) {
  return device_.open(options) && queue_.open(options.timeout_ms) &&
         open_mirrors(options.always_stage || !has_unified_memory(device_)) &&
         cache_.open(options.pipeline_cache) &&
         program_.open(mirrors_, cache_.handle(), mirror(fb::Region::Constants).host().bytes()) &&
         load_constants() && stopwatch_.open(root_.steps()->size()) && record_segments();
}

bool Executor::open_mirrors(bool is_staged) {
  const std::array<std::size_t, kBindings> bytes{
      receipts_.buffer_bytes(),
      std::max<std::size_t>(root_.constants()->size(), program_.room_bytes()),
      std::size_t{external_offset(root_)} + root_.external_bytes(),
      std::size_t{state_stride(root_)} + root_.state_bytes()};
  for (std::size_t i = 0; i < kBindings; ++i) {
    if (!mirrors_[i].open(bytes[i], is_staged)) return false;
  }
  return true;
}

bool Executor::load_constants() {
  const Job job{kLoad};
  Mirror& constants = mirror(fb::Region::Constants);
  copy_bytes(constant_bytes(root_, whole_constants(root_)), constants.host().bytes().data());
  if (constants.is_staged() ? !submit(job) : !constants.host().flush()) return false;
  constants.drop_staging();
  return true;
}

bool Executor::record_segments() {
  for (std::uint32_t i = 0; i < steps_.size(); ++i) {
    const Range segment = steps_[i].segment;
    if (segment.begin != i || segment.size() == 0) continue;
    Job job = usual_job(i);
    if (!record(records_[i].commands, job)) return false;
    job.state_origin = state_stride(root_);
    if (job.kind == kNextRun && !record(in_second_half_, job)) return false;
  }
  return true;
}

// A job for the whole plan downloads only the outputs. A plan with a single step never gets such a
// job, because the self-test runs single steps and needs to read everything that they write.
Job Executor::usual_job(std::uint32_t step) const {
  const Range segment = steps_[step].segment;
  const bool is_whole =
      segment.size() == steps_.size() && segment.size() > 1 && root_.outputs()->size() != 0;
  return {.kind = !is_whole                  ? kPart
                  : root_.state_bytes() != 0 ? kNextRun
                                             : kFirstRun,
          .steps = segment};
}

VkCommandBuffer Executor::recorded_commands(const Job& job) const {
  if (job.steps.size() == 0 || job.is_timed) return VK_NULL_HANDLE;
  const Job usual = usual_job(job.steps.begin);
  if (job.kind != usual.kind || job.steps.size() != usual.steps.size()) return VK_NULL_HANDLE;
  return job.state_origin == 0 ? records_[job.steps.begin].commands : in_second_half_;
}

CopyRanges Executor::sent_by(const Job& job) const {
  CopyRanges hulls;
  for_each_sent(root_, steps_, job,
                [&](const fb::Operand& operand) { hulls.add(root_, job, operand); });
  return hulls;
}

CopyRanges Executor::fetched_by(const Job& job) const {
  CopyRanges hulls;
  for_each_fetched(root_, steps_, job,
                   [&](const fb::Operand& operand) { hulls.add(root_, job, operand); });
  return hulls;
}

Transfers Executor::transfers_of(const Job& job) const {
  const bool is_staged = mirrors_[kStatusBinding].is_staged();
  const CopyRanges sent = is_staged ? sent_by(job) : CopyRanges();
  const CopyRanges fetched = is_staged ? fetched_by(job) : CopyRanges();
  const std::uint32_t half = state_stride(root_) / kTransferBytes;
  const std::uint32_t own_half = job.state_origin / kTransferBytes;
  Transfers transfers;
  std::ranges::transform(kRoutes, transfers.begin(), [&](const Route& route) {
    if (route.direction == Route::kCarry)
      return job.carries_state() ? Transfer{half - own_half, own_half, half} : Transfer();
    const CopyRanges& hulls = route.direction == Route::kSend ? sent : fetched;
    return Transfer::covering(hulls.bytes[binding_of(route.region)]);
  });
  return transfers;
}

bool Executor::record(VkCommandBuffer& commands, const Job& job) const {
  const Transfers transfers = transfers_of(job);
  const auto transfer = [&](Route::Direction direction) {
    for (std::uint32_t i = 0; i < kRoutes.size(); ++i) {
      if (kRoutes[i].direction != direction || transfers[i].count == 0) continue;
      program_.transfer(commands, i, transfers[i]);
      queue_.barrier(commands);
    }
  };
  if (!queue_.begin(commands)) return false;
  receipts_.send(commands);
  queue_.barrier(commands);
  transfer(Route::kCarry);
  transfer(Route::kSend);

  program_.bind(commands);
  if (job.is_timed) stopwatch_.start(commands, job.steps);
  for (std::uint32_t i = job.steps.begin; i < job.steps.end; ++i) {
    if (steps_[i].needs_barrier || job.is_timed) queue_.barrier(commands);
    program_.dispatch(commands, job, steps_[i], i);
    if (job.is_timed) stopwatch_.mark(commands, i + 1);
  }

  queue_.barrier(commands);
  transfer(Route::kFetch);
  receipts_.fetch(commands);
  queue_.barrier(commands, /*is_last=*/true);
  return queue_.end(commands);
}

std::uint32_t Executor::run(Runner& runner, Range steps) {
  expect(&runner.plan().root() == &root_);
  has_declined_ = stale_state_ != nullptr && stale_state_ != state_of(runner);
  if (steps.size() == 0 || has_declined_) return steps.begin;
  steps.end = std::min(steps.end, steps_[steps.begin].segment.end);
  if (steps.size() == steps_.size() && usual_job(0).kind != kPart) {
    const Job job = stale_state_ != nullptr ? Job{kNextRun, steps, is_timed_, spare_origin()}
                                            : Job{kFirstRun, steps, is_timed_};
    const std::optional<std::uint32_t> fault = attempt(runner, job);
    if (!fault) return steps.begin;
    if (*fault == kNoFault) {
      if (root_.state_bytes() != 0) stale_state_ = state_of(runner);
      held_origin_ = job.state_origin;
      return steps.end;
    }
    steps.end = *fault;
  }
  // Run the steps as a partial job. If a step finds invalid data, the steps before it are run again
  // without it, because later steps may have overwritten their results. The CPU then runs the
  // failing step on exactly the same data, and reports the error.
  while (steps.begin < steps.end && return_state(runner)) {
    const std::optional<std::uint32_t> fault = attempt(runner, {kPart, steps, is_timed_});
    if (!fault) break;
    if (*fault == kNoFault) return steps.end;
    steps.end = *fault;
  }
  return steps.begin;
}

std::optional<std::uint32_t> Executor::attempt(Runner& runner, const Job& job) {
  for_each_sent(root_, steps_, job, [&](const fb::Operand& operand) {
    copy_bytes(runner.read(operand), mapped(job, operand).data());
  });
  if (const std::optional<std::uint32_t> fault = submit(job); fault != kNoFault) return fault;
  for_each_fetched(root_, steps_, job, [&](const fb::Operand& operand) {
    copy_bytes(mapped(job, operand), runner.write(operand).data());
  });
  for (std::uint32_t i = job.steps.begin; job.is_timed && i < job.steps.end; ++i)
    records_[i].nanoseconds = stopwatch_.nanoseconds(i);
  return kNoFault;
}

std::optional<std::uint32_t> Executor::submit(const Job& job) {
  receipts_.begin();
  for (std::uint32_t i = job.steps.begin; i < job.steps.end; ++i) receipts_.reset(i);
  for (std::uint32_t i = 0; i < kRoutes.size(); ++i) receipts_.reset(program_.counter_of_route(i));
  VkCommandBuffer recorded = recorded_commands(job);
  const bool is_complete = for_each_moved(mirrors_, sent_by(job), &Buffer::flush) &&
                           (recorded != VK_NULL_HANDLE || record(unusual_, job)) &&
                           queue_.run(recorded != VK_NULL_HANDLE ? recorded : unusual_) &&
                           for_each_moved(mirrors_, fetched_by(job), &Buffer::invalidate) &&
                           check_receipts(job, transfers_of(job));
  return is_complete ? std::optional(receipts_.fault()) : std::nullopt;
}

bool Executor::check_receipts(const Job& job, const Transfers& transfers) const {
  const auto unfinished = [&](const auto&... work) {
    return device_.refuse("the device did not complete ", work...,
                          ", though its driver reported no error");
  };
  for (std::uint32_t i = 0; i < kRoutes.size(); ++i) {
    if (!receipts_.has_counted(program_.counter_of_route(i),
                               transfers[i].groups_x() * transfers[i].groups_y()))
      return unfinished(transfers[i].count != 0 ? kRoutes[i].name : "a submit");
  }
  for (std::uint32_t i = job.steps.begin; i < job.steps.end; ++i) {
    const fb::Dispatch& dispatch = *at(root_.steps(), i).dispatch();
    if (!receipts_.has_counted(i, dispatch.groups_x() * dispatch.groups_y() * dispatch.groups_z()))
      return unfinished("step ", i);
  }
  const std::uint32_t fault = receipts_.fault();
  return fault == kNoFault || (fault >= job.steps.begin && fault < job.steps.end) ||
         unfinished("a submit");
}

// Downloading the state is worth trying even after a failure, because most failures leave the
// device's memory intact. The download goes through a submission even if the host can map that
// memory: a device that cannot complete a copy may have been lost without reporting it, and its
// memory then cannot be trusted.
bool Executor::return_state(Runner& runner) {
  if (stale_state_ == nullptr || stale_state_ != state_of(runner)) return true;
  for (int i = 0; i < kTriesForState && !device_.is_lost() && !queue_.is_busy(); ++i) {
    if (attempt(runner, {.kind = kReturn, .state_origin = spare_origin()}) != kNoFault) continue;
    drop_state();
    return true;
  }
  return false;
}

void Executor::drop_state(const Runner& runner) {
  if (stale_state_ == state_of(runner)) stale_state_ = nullptr;
}

}  // namespace ingot::vulkan
