// Implements the clock, the RAM and the threads of `LinuxBoard`.
#include "platform/linux/linux_board.h"

#include <sched.h>

#include <algorithm>
#include <ctime>

namespace ingot::platform {

std::uint64_t LinuxBoard::now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<std::uint64_t>(time.tv_sec) * ticks_per_second() +
         static_cast<std::uint64_t>(time.tv_nsec);
}

std::span<std::byte> LinuxBoard::claim(std::size_t bytes) {
  ram_ = Mapping::of_zeros(bytes);
  return ram_.bytes();
}

Threads* LinuxBoard::start_threads(std::uint32_t count, std::uint32_t most) {
  pool_.reset();
  if (cpu_set_t cores; count == 0)
    count = sched_getaffinity(0, sizeof cores, &cores) == 0
                ? static_cast<std::uint32_t>(CPU_COUNT(&cores))
                : 1;
  count = std::min(count, most);
  if (count <= 1) return nullptr;
  stacks_ = Mapping::of_zeros((count - 1) * ThreadPool::kStackBytes);
  return &pool_.emplace(stacks_.bytes());
}

}  // namespace ingot::platform
