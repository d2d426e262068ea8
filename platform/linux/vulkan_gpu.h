// Implements the monitor's `Gpu` interface with the Vulkan backend.
#pragma once

#include <ingot/mapping.h>
#include <ingot/vulkan.h>

#include <optional>

#include "platform/board.h"

namespace ingot::platform {

class VulkanGpu final : public Gpu {
 public:
  Accelerator* open(const Plan& plan, bool allow_software, std::string_view device) override;
  void close() override { backend_.reset(); }
  bool is_in_use() const override { return backend_ && backend_->in_use(); }
  void describe(TextSink& sink) const override;
  void time_steps(bool is_on) override {
    if (backend_) backend_->time_steps(is_on);
  }
  std::optional<std::uint64_t> step_nanoseconds(std::size_t step) const override {
    return backend_ ? backend_->step_nanoseconds(step) : std::nullopt;
  }

 private:
  Mapping memory_;
  Mapping pool_memory_;
  std::optional<vulkan::Pool> pool_;
  std::optional<vulkan::Backend> backend_;
};

}  // namespace ingot::platform
