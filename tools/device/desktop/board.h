// `DesktopBoard`, on which the command runs plans where there is no `LinuxBoard`.
#pragma once

#include <ingot/mapping.h>
#include <ingot/threads.h>

#include <memory>

#include "platform/board.h"
#include "platform/linux/vulkan_gpu.h"

namespace ingot::tools {

// Implements the interfaces of platform/board.h in standard C++, for Windows and macOS.
class DesktopBoard final : platform::Clock, platform::Memory, platform::Cores {
 public:
  platform::Board parts() {
    return {.clock = *this, .store = store_, .memory = *this, .gpu = &gpu_, .cores = this};
  }

 private:
  // Holds a plan that is being tried, and never installs one.
  class Store final : public PlanStore {
   public:
    Store() : PlanStore(nullptr) {}

   private:
    std::span<const std::byte> current() const override { return {}; }
    std::size_t capacity_bytes() const override { return kMaxRegionBytes; }
    bool update_erases_previous() const override { return false; }
    bool prepare(std::size_t plan_bytes) override;
    bool append(std::size_t offset, std::span<const std::byte> bytes, bool is_last) override;
    const std::byte* incoming_data() const override { return plan_.bytes().data(); }
    Status make_current(std::span<const std::byte> /*plan*/) override { return restore_previous(); }
    Status restore_previous() override { return {.code = Code::kStoreHasNoFile}; }

    Mapping plan_;
  };

  std::uint64_t now() override;
  std::uint32_t ticks_per_second() const override { return 1'000'000'000; }

  std::size_t capacity_bytes() const override { return UINT32_MAX; }
  std::span<std::byte> claim(std::size_t bytes) override;

  Threads* start_threads(std::uint32_t count, std::uint32_t most) override;

  Store store_;
  Mapping ram_;
  std::shared_ptr<Threads> pool_;
  platform::VulkanGpu gpu_;
};

}  // namespace ingot::tools
