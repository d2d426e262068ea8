// A Vulkan loader for tests that kills GPU jobs as an operating system's watchdog does: the fence
// still signals, and no call returns an error. As in the Raspberry Pi's driver, each dispatch and
// each copy is a separate job.
#pragma once

#include <ingot/vulkan.h>

#include <cstdint>

namespace ingot::testing {

struct Watchdog {
  enum class Kill : std::uint8_t {
    kJob,         // The killed job does nothing, and the later jobs run.
    kHalfOfJob,   // The killed job does only the first half of its work.
    kAndRestart,  // The killed job does its first half, and then runs again in full.
    kRestOfSubmit,
    kForGood,  // Neither the killed job nor any later job ever runs.
  };

  // Kills job number `victim_job` in the way that `kind` says. Jobs are numbered from 0, and the
  // count continues across submits.
  Watchdog(std::uint32_t victim_job, Kill kind);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  // Returns backend options that route the backend's Vulkan calls through the watchdog. `is_staged`
  // forces transfers through staging buffers.
  static vulkan::Options options(bool is_staged);
  bool has_struck() const { return jobs > victim; }

  std::uint32_t victim;
  Kill kill;
  std::uint32_t jobs = 0;
};

}  // namespace ingot::testing
