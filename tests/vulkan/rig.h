// A plan on a Vulkan device, watched by the validation layer.
#pragma once

#include <ingot/vulkan.h>

#include <optional>

#include "tests/vulkan/plan_builder.h"

namespace ingot::testing {

inline constexpr vulkan::Options kAnyDevice{.accept_software = true};

// Has Vulkan use lavapipe, unless VK_ICD_FILENAMES already names a driver, and validate all that it
// does, synchronisation included.
void set_up_vulkan();

// Fails the test unless it finds the layer and, if it needs one, a device; and unless the layer
// stays silent and the driver gives all of its memory back.
class Rig {
 public:
  explicit Rig(Bytes plan, vulkan::Options options = kAnyDevice, bool needs_device = true);
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig();

  // NOLINTBEGIN(bugprone-unchecked-optional-access)
  vulkan::Backend& backend() { return *backend_; }
  Runner& runner() { return *runner_; }
  // NOLINTEND(bugprone-unchecked-optional-access)

  void write(const fb::Operand& operand, const Bytes& bytes);
  Bytes read(const fb::Operand& operand) { return to_bytes(runner().read(operand)); }

 private:
  Bytes plan_;
  Bytes memory_;
  bool needs_device_;
  vulkan::Pool pool_;
  std::optional<vulkan::Backend> backend_;
  std::optional<Runner> runner_;
};

}  // namespace ingot::testing
