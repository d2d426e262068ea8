// Creates the monitor's Vulkan backend, with memory mappings for its tables and its pool.
#include "platform/linux/vulkan_gpu.h"

namespace ingot::platform {

Accelerator* VulkanGpu::open(const Plan& plan, bool allow_software, std::string_view device) {
  // The pool can be this large because only the pages that the driver touches use physical memory.
  constexpr std::size_t kPoolBytes = sizeof(void*) == 8 ? 1U << 30 : 1U << 27;
  close();
  pool_memory_ = Mapping::of_zeros(kPoolBytes);
  pool_.emplace(pool_memory_.bytes());
  memory_ = Mapping::of_zeros(vulkan::Backend::memory_bytes(plan));
  Arena arena(memory_.bytes());
  vulkan::Backend& backend =
      backend_.emplace(plan, arena,
                       vulkan::Options{.accept_software = allow_software,
                                       .device = device,
                                       .pool = pool_memory_.bytes().empty() ? nullptr : &*pool_});
  return backend.in_use() ? &backend : nullptr;
}

void VulkanGpu::describe(TextSink& sink) const {
  if (backend_) sink << (backend_->in_use() ? backend_->device_name() : backend_->reason());
}

}  // namespace ingot::platform
