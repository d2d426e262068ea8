// The fixture for the Vulkan tests, which runs a plan on a device under the validation layer.
#pragma once

#include <ingot/vulkan.h>

#include <optional>

#include "tests/vulkan/plan_builder.h"

namespace ingot::testing {

inline constexpr vulkan::Options kAnyDevice{.accept_software = true};

// Sets the environment so that Vulkan uses lavapipe, unless VK_ICD_FILENAMES already names a
// driver. Also enables the validation layer, including its synchronisation checks.
void set_up_vulkan();

// Owns a plan, a Vulkan backend and a runner. With `needs_device`, it fails the test if there is no
// usable device or no validation layer. On destruction it fails the test if the layer logged any
// message, or if the driver has not freed all of its host memory.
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
