// Implements `Rig`, and sets up the Vulkan validation layer and reads its log.
#include "tests/vulkan/rig.h"

#include <dlfcn.h>
#include <doctest/doctest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace ingot::testing {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNoLayer = "the validation layer is missing";

// Configures the validation layer to log to a temporary file. The layer creates that file anew for
// every Vulkan instance, so the file's existence proves that the layer was loaded.
class ValidationLog {
 public:
  ValidationLog() {
    fs::create_directory(folder_);
    const fs::path settings = folder_ / "vk_layer_settings.txt";
    std::ofstream(settings) << "khronos_validation.enables = "
                               "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT\n"
                               "khronos_validation.report_flags = error,warn,perf\n"
                               "khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG\n"
                               "khronos_validation.log_filename = "
                            << log_.string() << "\n";
    setenv("VK_LAYER_SETTINGS_PATH", settings.c_str(), 1);
    setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation", 1);
    setenv("VK_ICD_FILENAMES", INGOT_LAVAPIPE_MANIFEST, 0);
    // Each pipeline runs only once or twice, so turn off lavapipe's LLVM optimiser, and keep the
    // shaders out of the user's Mesa cache.
    setenv("GALLIVM_PERF", "nopt", 0);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
    // Keep these large libraries loaded. The Vulkan loader would otherwise load and unload them for
    // every instance.
    for (const char* library : {"libvulkan_lvp.so", "libVkLayer_khronos_validation.so"})
      dlopen(library, RTLD_LAZY);
  }
  ~ValidationLog() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  void clear() const { fs::remove(log_); }
  std::string messages() const {
    std::ifstream file(log_);
    if (!file) return kNoLayer;
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  fs::path folder_ = fs::temp_directory_path() / ("ingot-vulkan-" + std::to_string(getpid()));
  fs::path log_ = folder_ / "validation.log";
};

const ValidationLog& validation_log() {
  static const ValidationLog log;
  return log;
}

// Returns the memory for a rig's allocation pool. All rigs share it, so only one may use it at a
// time.
std::span<std::byte> pool_bytes() {
  static std::array<std::byte, 64 << 20> bytes;
  return bytes;
}

}  // namespace

void set_up_vulkan() { validation_log().clear(); }

Rig::Rig(Bytes plan_bytes, vulkan::Options options, bool needs_device)
    : plan_(std::move(plan_bytes)), needs_device_(needs_device), pool_(pool_bytes()) {
  set_up_vulkan();
  if (options.pool == nullptr) options.pool = &pool_;
  const Plan plan = open_plan(plan_);
  memory_.resize(vulkan::Backend::memory_bytes(plan) + plan.arena_bytes() + plan.state_bytes());
  Arena arena(memory_);
  backend_.emplace(plan, arena, options);
  if (needs_device) REQUIRE_MESSAGE(backend().in_use(), std::string(backend().reason()));
  const Result<Runner> runner = Runner::create(plan, arena, {.accelerator = &backend()});
  REQUIRE(runner);
  runner_ = *runner;
}

Rig::~Rig() {
  backend_.reset();  // The validation layer reports leaked objects when the device is destroyed.
  const std::string messages = validation_log().messages();
  if (needs_device_ || messages != kNoLayer) CHECK_MESSAGE(messages.empty(), messages);
  CHECK(pool_.used_bytes() == 0);
}

void Rig::write(const fb::Operand& operand, const Bytes& bytes) {
  REQUIRE(bytes.size() == operand.bytes());
  std::ranges::copy(bytes, runner().write(operand).begin());
}

}  // namespace ingot::testing
