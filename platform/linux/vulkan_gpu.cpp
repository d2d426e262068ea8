#include "platform/linux/vulkan_gpu.h"

namespace ingot::platform {

Accelerator* VulkanGpu::open(const Plan& plan, bool allow_software) {
  close();
  memory_ = Mapping::of_zeros(vulkan::Backend::memory_bytes(plan));
  Arena arena(memory_.bytes());
  vulkan::Backend& backend =
      backend_.emplace(plan, arena, vulkan::Options{.accept_software = allow_software});
  return backend.in_use() ? &backend : nullptr;
}

void VulkanGpu::describe(TextSink& sink) const {
  if (backend_) sink << (backend_->in_use() ? backend_->device_name() : backend_->reason());
}

}  // namespace ingot::platform
