// Fault injection for the Vulkan tests: a loader that sits between the backend and the real driver.
// It can make any call fail, and can make the device look like other hardware.
#pragma once

#include <ingot/vulkan.h>
#include <volk.h>

#include <functional>
#include <string>
#include <vector>

namespace ingot::testing {

// Controls which faults are injected. Its settings apply for as long as the object exists, and only
// one may exist at a time.
struct Faults {
  Faults();
  Faults(const Faults&) = delete;
  Faults& operator=(const Faults&) = delete;
  ~Faults();

  // Returns backend options that route the backend's Vulkan calls through this loader.
  static vulkan::Options options();
  std::ptrdiff_t count(std::string_view call) const;

  // The names of the calls made so far, in order. Only functions that return a `VkResult` are
  // listed.
  std::vector<std::string> calls;
  // Decides whether a call fails. It is called after the name is appended to `calls`. Any result
  // other than `VK_SUCCESS` is returned to the backend, and the driver is not called.
  std::function<VkResult(const std::string& call)> fail;
  // Edits the properties that the device reports, such as its type or its limits.
  std::function<void(VkPhysicalDeviceProperties&)> pose;
  // Simulates memory that is not host-coherent: the host maps a copy, which only flushes and
  // invalidations synchronise with the device's memory.
  bool is_incoherent = false;
  // Makes `dlopen` of the Vulkan loader fail. The linker's --wrap option intercepts the call.
  bool hides_loader = false;
};

// Returns the names of all the Vulkan functions that the backend uses and that can fail.
std::vector<std::string> fallible_calls();

}  // namespace ingot::testing
