#include "tests/vulkan/faults.h"

#include <string_view>

namespace ingot::testing {
namespace {

Faults* active = nullptr;
VolkDeviceTable driver;

template <auto kFunction, auto kFault, typename... Args>
VKAPI_ATTR VkResult VKAPI_CALL intercept(Args... args) {
  if (active->*kFault != VK_SUCCESS) return active->*kFault;
  if (kFault == &Faults::submit) ++active->submits_made;
  return (driver.*kFunction)(args...);
}

}  // namespace

Faults::Faults() { active = this; }
Faults::~Faults() { active = nullptr; }

extern "C" {

void* __real_dlopen(const char* file, int mode);
void* __wrap_dlopen(const char* file, int mode) {
  const bool is_hidden =
      active != nullptr && active->hides_loader && std::string_view(file).starts_with("libvulkan.");
  return is_hidden ? nullptr : __real_dlopen(file, mode);
}

void __real_volkLoadDeviceTable(VolkDeviceTable* table, VkDevice device);
void __wrap_volkLoadDeviceTable(VolkDeviceTable* table, VkDevice device) {
  __real_volkLoadDeviceTable(table, device);
  if (active == nullptr) return;
  driver = *table;
  table->vkCreateComputePipelines =
      intercept<&VolkDeviceTable::vkCreateComputePipelines, &Faults::create_pipeline>;
  table->vkQueueSubmit = intercept<&VolkDeviceTable::vkQueueSubmit, &Faults::submit>;
  table->vkWaitForFences = intercept<&VolkDeviceTable::vkWaitForFences, &Faults::wait>;
}

}  // extern "C"

}  // namespace ingot::testing
