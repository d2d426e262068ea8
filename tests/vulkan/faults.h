// Comes between the backend and the system, by the linker's --wrap.
#pragma once

#include <volk.h>

namespace ingot::testing {

// What is set here holds for as long as the object lives.
struct Faults {
  Faults();
  Faults(const Faults&) = delete;
  Faults& operator=(const Faults&) = delete;
  ~Faults();

  bool hides_loader = false;
  // Returned in place of making the call.
  VkResult create_pipeline = VK_SUCCESS;
  VkResult submit = VK_SUCCESS;
  VkResult wait = VK_SUCCESS;

  int submits_made = 0;
};

}  // namespace ingot::testing
