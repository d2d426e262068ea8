// Implements <ingot/ingot_vulkan.h>, the C API of the Vulkan backend.
#include <ingot/ingot_vulkan.h>
#include <ingot/vulkan.h>

#include "runtime/c/bridge.h"

namespace ingot::vulkan {
namespace {

const char* copy_text(std::string_view from, char* text, std::size_t size) {
  if (size == 0) return text;
  TextBuffer buffer({text, size - 1});
  buffer << from;
  text[buffer.view().size()] = '\0';
  return text;
}

Options options_of(const ingot_vulkan_options& from) {
  Options options{.accept_software = from.accept_software != 0,
                  .device = from.device != nullptr ? from.device : "",
                  .always_stage = from.always_stage != 0,
                  .pipeline_cache = c::bytes(from.pipeline_cache, from.pipeline_cache_bytes),
                  .pool = from.pool != nullptr ? &c::as<Pool>(from.pool) : nullptr,
                  .loader = from.loader};
  if (from.timeout_ms != 0) options.timeout_ms = from.timeout_ms;
  if (from.shared_device != nullptr) {
    options.shared_device = {from.shared_instance, from.shared_physical_device, from.shared_device,
                             from.shared_queue, from.shared_queue_family};
  }
  return options;
}

}  // namespace
}  // namespace ingot::vulkan

using namespace ingot::vulkan;
using namespace ingot;
using namespace ingot::c;

void ingot_vulkan_pool_init(ingot_vulkan_pool* pool, void* memory, size_t size) {
  construct<Pool>(pool, bytes(memory, size));
}
size_t ingot_vulkan_pool_used_bytes(const ingot_vulkan_pool* pool) {
  return as<Pool>(pool).used_bytes();
}
size_t ingot_vulkan_pool_high_water_bytes(const ingot_vulkan_pool* pool) {
  return as<Pool>(pool).high_water_bytes();
}

size_t ingot_vulkan_memory_bytes(const ingot_plan* plan) {
  return Backend::memory_bytes(as<Plan>(plan));
}

ingot_accelerator* ingot_vulkan_init(ingot_vulkan* gpu, const ingot_plan* plan, ingot_arena* memory,
                                     const ingot_vulkan_options* options) {
  Accelerator* backend = construct<Backend>(gpu, as<Plan>(plan), as<Arena>(memory),
                                            options != nullptr ? options_of(*options) : Options());
  return reinterpret_cast<ingot_accelerator*>(backend);
}

void ingot_vulkan_destroy(ingot_vulkan* gpu) { as<Backend>(gpu).~Backend(); }

bool ingot_vulkan_in_use(const ingot_vulkan* gpu) { return as<Backend>(gpu).in_use(); }
const char* ingot_vulkan_reason(const ingot_vulkan* gpu, char* text, size_t size) {
  return copy_text(as<Backend>(gpu).reason(), text, size);
}
const char* ingot_vulkan_device_name(const ingot_vulkan* gpu, char* text, size_t size) {
  return copy_text(as<Backend>(gpu).device_name(), text, size);
}
const char* ingot_vulkan_driver_name(const ingot_vulkan* gpu, char* text, size_t size) {
  return copy_text(as<Backend>(gpu).driver_name(), text, size);
}
uint64_t ingot_vulkan_steps_run(const ingot_vulkan* gpu) { return as<Backend>(gpu).steps_run(); }

size_t ingot_vulkan_pipeline_cache_bytes(const ingot_vulkan* gpu) {
  return as<Backend>(gpu).pipeline_cache_bytes();
}
size_t ingot_vulkan_save_pipeline_cache(const ingot_vulkan* gpu, void* room, size_t size) {
  return as<Backend>(gpu).save_pipeline_cache(bytes(room, size)).size();
}
bool ingot_vulkan_took_pipeline_cache(const ingot_vulkan* gpu) {
  return as<Backend>(gpu).took_pipeline_cache();
}

void ingot_vulkan_time_steps(ingot_vulkan* gpu, bool is_on) { as<Backend>(gpu).time_steps(is_on); }

int64_t ingot_vulkan_step_nanoseconds(const ingot_vulkan* gpu, size_t step) {
  const auto nanoseconds = as<Backend>(gpu).step_nanoseconds(step);
  return nanoseconds ? static_cast<int64_t>(*nanoseconds) : -1;
}

void ingot_vulkan_drop_state(ingot_vulkan* gpu) { as<Backend>(gpu).drop_state(); }
