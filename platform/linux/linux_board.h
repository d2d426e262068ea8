// `LinuxBoard`, the board that the monitor uses on Linux.
#pragma once

#include <ingot/file_store.h>
#include <ingot/thread_pool.h>

#include "platform/board.h"

#ifdef INGOT_HAS_VULKAN
#include "platform/linux/vulkan_gpu.h"
#endif

namespace ingot::platform {

// Implements the interfaces of platform/board.h for any Linux machine.
class LinuxBoard final : Clock, Memory, Cores {
 public:
  explicit LinuxBoard(const char* plan_file = nullptr, const PublicKey* key = nullptr)
      : store_(plan_file, key) {}

  Board parts() {
    return {.clock = *this, .store = store_, .memory = *this, .gpu = gpu(), .cores = this};
  }

 private:
  std::uint64_t now() override;
  std::uint32_t ticks_per_second() const override { return 1'000'000'000; }

  std::size_t capacity_bytes() const override { return UINT32_MAX; }
  std::span<std::byte> claim(std::size_t bytes) override;

  Threads* start_threads(std::uint32_t count, std::uint32_t most) override;

  FileStore store_;
  Mapping ram_;
  Mapping stacks_;
  std::optional<ThreadPool> pool_;

#ifdef INGOT_HAS_VULKAN
  Gpu* gpu() { return &vulkan_; }
  VulkanGpu vulkan_;
#else
  static Gpu* gpu() { return nullptr; }
#endif
};

}  // namespace ingot::platform
