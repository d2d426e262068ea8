#include <ingot/vulkan.h>

#include <memory>

#include "kernels/common/tiling.h"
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

// Requires an arena with room.
template <typename T>
std::span<T> take_table(Arena& memory, std::size_t count) {
  T* first = reinterpret_cast<T*>(memory.allocate(table_bytes<T>(count))->data());
  std::uninitialized_value_construct_n(first, count);
  return {first, count};
}

}  // namespace

std::size_t Backend::memory_bytes(const Plan& plan) {
  return table_bytes<Executor>(1) + table_bytes<ScheduledStep>(plan.step_count()) +
         table_bytes<VkCommandBuffer>(plan.step_count()) +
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
  executor_ =
      std::construct_at(reinterpret_cast<Executor*>(block->data()), plan,
                        Executor::Tables{take_table<ScheduledStep>(tables, plan.step_count()),
                                         take_table<VkCommandBuffer>(tables, plan.step_count()),
                                         take_table<VkPipeline>(tables, count_shaders(plan))},
                        reason_);
  if (executor_->open(options)) return;
  std::destroy_at(std::exchange(executor_, nullptr));
  memory.rewind(mark);
}

Backend::~Backend() {
  if (executor_ != nullptr) std::destroy_at(executor_);
}

std::string_view Backend::device_name() const {
  return executor_ != nullptr ? executor_->device().name() : std::string_view();
}

std::uint32_t Backend::run(Runner& runner, Range steps) {
  const std::uint32_t next = in_use() ? executor_->run(runner, steps) : steps.begin;
  steps_run_ += next - steps.begin;
  return next;
}

}  // namespace ingot::vulkan
