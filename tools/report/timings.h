// The results of `ingot bench`, which its text and JSON reports share.
#pragma once

#include <vector>

#include "tools/device/device.h"

namespace ingot::tools {

// The times of a plan's load, first run, later whole runs and single steps, and the setup used.
struct Timings {
  struct Spread {
    std::size_t runs = 0;
    double min_us = 0;
    double median_us = 0;
  };

  Device::Setup setup;
  bool is_emulated = false;
  std::optional<Device::Counter> counter;
  std::optional<std::uint32_t> stack_bytes;
  double load_us = 0;
  double first_us = 0;
  Spread whole;
  std::vector<Spread> steps;
};

}  // namespace ingot::tools
