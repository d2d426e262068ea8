// Implements `Backend`, which allocates an `Executor` from the caller's arena and forwards to it.
#include <ingot/vulkan.h>

#include <memory>

#include "base/rounding.h"
#include "runtime/vulkan/executor.h"

namespace ingot::vulkan {
namespace {

std::size_t count_shaders(const Plan& plan) {
  return plan.has_shaders() ? plan.root().shaders()->size() : 0;
}

template <typename T>
std::size_t table_bytes(std::size_t count) {
  return round_up(count * sizeof(T), kAlignment);  // NOLINT(bugprone-sizeof-expression)
}

// Allocates `count` value-initialised elements. `memory` must have enough space left.
template <typename T>
std::span<T> take_table(Arena& memory, std::size_t count) {
  T* first = reinterpret_cast<T*>(memory.allocate(table_bytes<T>(count))->data());
  std::uninitialized_value_construct_n(first, count);
  return {first, count};
}

}  // namespace

std::size_t Backend::memory_bytes(const Plan& plan) {
  return table_bytes<Executor>(1) + table_bytes<ScheduledStep>(plan.step_count()) +
         table_bytes<Executor::StepRecord>(plan.step_count()) +
         table_bytes<VkPipeline>(count_shaders(plan));
}

Backend::Backend(const Plan& plan, Arena& memory, const Options& options) {
  if (!plan.is_for_vulkan()) {
    reason_ << "the plan has no shaders";
    return;
  }
  const Arena::Mark mark = memory.mark();
  const auto block = memory.allocate(memory_bytes(plan));
  if (!block) {
    reason_ << "the backend's tables need an arena of " << block.error().value << " bytes";
    return;
  }
  Arena tables(block->subspan(table_bytes<Executor>(1)));
  executor_ = std::construct_at(
      reinterpret_cast<Executor*>(block->data()), plan,
      Executor::Tables{take_table<ScheduledStep>(tables, plan.step_count()),
                       take_table<Executor::StepRecord>(tables, plan.step_count()),
                       take_table<VkPipeline>(tables, count_shaders(plan))},
      reason_);
  if (executor_->open(options)) return;
  std::destroy_at(std::exchange(executor_, nullptr));
  memory.rewind(mark);
}

Backend::~Backend() {
  if (executor_ != nullptr) std::destroy_at(executor_);
}

std::string_view Backend::reason() const {
  const bool is_taken = reason_.view().empty() && executor_->has_declined();
  return is_taken ? "it holds the state of another runner; reset that one, or call drop_state()"
                  : reason_.view();
}

std::string_view Backend::device_name() const {
  return executor_ != nullptr ? executor_->device().name() : std::string_view();
}

std::string_view Backend::driver_name() const {
  return executor_ != nullptr ? executor_->device().driver() : std::string_view();
}

std::size_t Backend::pipeline_cache_bytes() const {
  return in_use() ? executor_->cache().stored_bytes() : 0;
}

std::span<std::byte> Backend::save_pipeline_cache(std::span<std::byte> room) const {
  return in_use() ? executor_->cache().save(room) : std::span<std::byte>();
}

bool Backend::took_pipeline_cache() const {
  return executor_ != nullptr && executor_->cache().took_stored();
}

void Backend::time_steps(bool is_on) {
  if (in_use()) executor_->time_steps(is_on);
}

std::optional<std::uint64_t> Backend::step_nanoseconds(std::size_t step) const {
  return in_use() && step < executor_->records().size() ? executor_->records()[step].nanoseconds
                                                        : std::nullopt;
}

std::uint32_t Backend::run(Runner& runner, Range steps) {
  const std::uint32_t next = reason_.view().empty() ? executor_->run(runner, steps) : steps.begin;
  steps_run_ += next - steps.begin;
  return next;
}

Status Backend::return_state(Runner& runner) {
  return {.code = executor_ == nullptr || executor_->return_state(runner) ? Code::kOk
                                                                          : Code::kStateLost};
}

void Backend::drop_state(const Runner& runner) {
  if (executor_ != nullptr) executor_->drop_state(runner);
}

void Backend::drop_state() {
  if (executor_ != nullptr) executor_->drop_state();
}

void Backend::describe(TextSink& sink) const {
  if (executor_ != nullptr)
    sink << "Vulkan device " << Quoted{device_name()} << ", driver " << Quoted{driver_name()};
  if (!in_use()) sink << (executor_ != nullptr ? ", given up: " : "no Vulkan: ") << reason();
}

}  // namespace ingot::vulkan
