// Implements `Faults` by wrapping each Vulkan function that the backend looks up.
#include "tests/vulkan/faults.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <string_view>

#include "runtime/vulkan/api.h"

namespace ingot::testing {
namespace {

Faults* active = nullptr;

struct Driver : vulkan::Api {
  PFN_vkCreateInstance vkCreateInstance = nullptr;
} driver;

// Simulates memory that is not host-coherent. `real` is the driver's mapping. The backend gets
// `view`, a copy that only flushes and invalidations synchronise with it.
struct Shadow {
  std::size_t bytes = 0;
  void* real = nullptr;
  std::vector<char> view;
};
std::map<VkDeviceMemory, Shadow> shadows;

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* info,
                  const VkAllocationCallbacks* callbacks, VkDeviceMemory* memory) {
  const VkResult result = driver.vkAllocateMemory(device, info, callbacks, memory);
  if (result == VK_SUCCESS) shadows[*memory] = {info->allocationSize};
  return result;
}

VkResult map(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
             VkMemoryMapFlags flags, void** mapping) {
  const VkResult result = driver.vkMapMemory(device, memory, offset, size, flags, mapping);
  Shadow& shadow = shadows.at(memory);
  shadow.view.assign(shadow.bytes, 0x5A);
  shadow.real = std::exchange(*mapping, shadow.view.data());
  return result;
}

template <bool kFlushes>
VkResult synchronize(VkDevice /*device*/, std::uint32_t /*count*/,
                     const VkMappedMemoryRange* range) {
  Shadow& shadow = shadows.at(range->memory);
  std::memcpy(kFlushes ? shadow.real : shadow.view.data(),
              kFlushes ? shadow.view.data() : shadow.real, shadow.bytes);
  return VK_SUCCESS;
}

void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  driver.vkGetPhysicalDeviceProperties(device, properties);
  if (active->pose) active->pose(*properties);
}

template <auto kMember, typename Function>
struct Hook {
  static constexpr bool kCanFail = false;
  static PFN_vkVoidFunction over(const char* /*name*/, PFN_vkVoidFunction real) {
    driver.*kMember = reinterpret_cast<Function>(real);
    return real;
  }
};

template <auto kMember, typename... Args>
struct Hook<kMember, VkResult (*)(Args...)> {
  static constexpr bool kCanFail = true;
  static inline const char* own_name = nullptr;

  static VkResult call(Args... args) {
    active->calls.emplace_back(own_name);
    const VkResult fault = active->fail ? active->fail(own_name) : VK_SUCCESS;
    return fault != VK_SUCCESS ? fault : (driver.*kMember)(args...);
  }
  static PFN_vkVoidFunction over(const char* name, PFN_vkVoidFunction real) {
    own_name = name;
    driver.*kMember = reinterpret_cast<VkResult (*)(Args...)>(real);
    return reinterpret_cast<PFN_vkVoidFunction>(call);
  }
};

#define ALL_FUNCTIONS(X) \
  X(vkCreateInstance) INGOT_VK_INSTANCE_FUNCTIONS(X) INGOT_VK_DEVICE_FUNCTIONS(X)

PFN_vkVoidFunction find_for_device(VkDevice device, const char* name);

PFN_vkVoidFunction intercept(std::string_view name, PFN_vkVoidFunction real) {
  const auto erase = [](auto* function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
#define HOOK(f) \
  {#f, [](PFN_vkVoidFunction found) { return Hook<&Driver::f, PFN_##f>::over(#f, found); }},
  static const std::map<std::string_view, PFN_vkVoidFunction (*)(PFN_vkVoidFunction)> kHooks{
      ALL_FUNCTIONS(HOOK)};
  const PFN_vkVoidFunction hooked = kHooks.contains(name) ? kHooks.at(name)(real) : real;
  if (name == "vkGetDeviceProcAddr") return erase(find_for_device);
  if (name == "vkGetPhysicalDeviceProperties") return erase(get_properties);
  if (!active->is_incoherent) return hooked;
  if (name == "vkAllocateMemory") return erase(allocate);
  if (name == "vkMapMemory") return erase(map);
  if (name == "vkFlushMappedMemoryRanges") return erase(synchronize<true>);
  return name == "vkInvalidateMappedMemoryRanges" ? erase(synchronize<false>) : hooked;
}

PFN_vkVoidFunction find_for_device(VkDevice device, const char* name) {
  return intercept(name, driver.vkGetDeviceProcAddr(device, name));
}

PFN_vkVoidFunction find_for_instance(VkInstance instance, const char* name) {
  return intercept(name, vkGetInstanceProcAddr(instance, name));
}

}  // namespace

Faults::Faults() { active = this; }

Faults::~Faults() {
  active = nullptr;
  shadows.clear();
}

vulkan::Options Faults::options() {
  volkInitialize();
  return {.accept_software = true, .loader = find_for_instance};
}

std::ptrdiff_t Faults::count(std::string_view call) const {
  return std::ranges::count(calls, call);
}

std::vector<std::string> fallible_calls() {
#define LIST(f) Hook<&Driver::f, PFN_##f>::kCanFail ? #f : "",
  std::vector<std::string> names{ALL_FUNCTIONS(LIST)};
  std::erase(names, "");
  return names;
}

extern "C" {

void* __real_dlopen(const char* file, int mode);
void* __wrap_dlopen(const char* file, int mode) {
  const bool is_hidden =
      active != nullptr && active->hides_loader && std::string_view(file).starts_with("libvulkan.");
  return is_hidden ? nullptr : __real_dlopen(file, mode);
}

}  // extern "C"

}  // namespace ingot::testing
