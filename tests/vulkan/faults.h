// A loader that comes between the backend and the driver. It can fail any call, and pose as other
// hardware.
#pragma once

#include <ingot/vulkan.h>
#include <volk.h>

#include <functional>
#include <string>
#include <vector>

namespace ingot::testing {

// What is set here holds for as long as the object lives.
struct Faults {
  Faults();
  Faults(const Faults&) = delete;
  Faults& operator=(const Faults&) = delete;
  ~Faults();

  // Those that send a backend's calls through here.
  static vulkan::Options options();
  std::ptrdiff_t count(std::string_view call) const;

  // The calls so far that could have failed.
  std::vector<std::string> calls;
  // Asked after the call is listed. Anything but success is returned in place of making it.
  std::function<VkResult(const std::string& call)> fail;
  // Changes what the device says of itself.
  std::function<void(VkPhysicalDeviceProperties&)> pose;
  // The host then sees a copy of the memory, which only flushes and invalidations update.
  bool is_incoherent = false;
  // Makes `dlopen` fail, by the linker's --wrap.
  bool hides_loader = false;
};

// The names of all the backend's calls that can fail.
std::vector<std::string> fallible_calls();

}  // namespace ingot::testing
