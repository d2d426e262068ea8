// A loader that kills GPU jobs as a kernel's watchdog does: the fence signals, and no call fails.
// As in the Raspberry Pi's driver, each dispatch and each copy is a job of its own.
#pragma once

#include <ingot/vulkan.h>

#include <cstdint>

namespace ingot::testing {

struct Watchdog {
  enum class Kill : std::uint8_t {
    kJob,         // The job does nothing, and those after it run.
    kHalfOfJob,   // It does the first half of its work.
    kAndRestart,  // It does the first half, and then all of it.
    kRestOfSubmit,
    kForGood,  // No job ever runs again.
  };

  // Jobs are numbered from 0, through all the submits.
  Watchdog(std::uint32_t victim_job, Kill kind);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  // Those that send a backend's calls through here.
  static vulkan::Options options(bool is_staged);
  bool has_struck() const { return jobs > victim; }

  std::uint32_t victim;
  Kill kill;
  std::uint32_t jobs = 0;
};

}  // namespace ingot::testing
