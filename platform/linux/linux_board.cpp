#include "platform/linux/linux_board.h"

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

}  // namespace ingot::platform
