#pragma once

#include <ingot/mapping.h>
#include <ingot/vulkan.h>

#include <optional>

#include "platform/board.h"

namespace ingot::platform {

class VulkanGpu final : public Gpu {
 public:
  Accelerator* open(const Plan& plan, bool allow_software) override;
  void close() override { backend_.reset(); }
  bool is_in_use() const override { return backend_ && backend_->in_use(); }
  void describe(TextSink& sink) const override;

 private:
  Mapping memory_;
  std::optional<vulkan::Backend> backend_;
};

}  // namespace ingot::platform
