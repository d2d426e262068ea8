/* The C99 API of the Vulkan backend. It follows the conventions stated in <ingot/ingot.h>. */
#ifndef INGOT_INGOT_VULKAN_H
#define INGOT_INGOT_VULKAN_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming) */
#include <ingot/ingot.h>

#ifdef __cplusplus
extern "C" {
#endif

struct VkInstance_T;
struct VkPhysicalDevice_T;
struct VkDevice_T;
struct VkQueue_T;

/* The memory pool for the driver's allocations, as in <ingot/vulkan_pool.h>. */

typedef struct ingot_vulkan_pool {
  INGOT_OPAQUE(80, 64);
} ingot_vulkan_pool;

void ingot_vulkan_pool_init(ingot_vulkan_pool* pool, void* memory, size_t size);
size_t ingot_vulkan_pool_used_bytes(const ingot_vulkan_pool* pool);
size_t ingot_vulkan_pool_high_water_bytes(const ingot_vulkan_pool* pool);

/* The backend, as in <ingot/vulkan.h>. */

typedef struct ingot_vulkan {
  INGOT_OPAQUE(16, 512);
} ingot_vulkan;
typedef void (*ingot_vulkan_function)(void);

typedef struct ingot_vulkan_options {
  const char* device;
  /* If `shared_device` is not null, the backend uses the application's Vulkan device, which the
   * five `shared_` fields describe, instead of opening a device itself. */
  struct VkInstance_T* shared_instance;
  struct VkPhysicalDevice_T* shared_physical_device;
  struct VkDevice_T* shared_device;
  struct VkQueue_T* shared_queue;
  uint32_t shared_queue_family;
  uint32_t timeout_ms;
  uint32_t accept_software;
  uint32_t always_stage;
  const void* pipeline_cache;
  size_t pipeline_cache_bytes;
  ingot_vulkan_pool* pool;
  ingot_vulkan_function (*loader)(struct VkInstance_T* instance, const char* name);
  void* reserved[4];
} ingot_vulkan_options;

size_t ingot_vulkan_memory_bytes(const ingot_plan* plan);
/* Creates a backend in `gpu`, and returns the pointer to put in `ingot_runner_options.accelerator`.
 * The pointer is valid even if there is no GPU; every step then runs on the CPU. */
ingot_accelerator* ingot_vulkan_init(ingot_vulkan* gpu, const ingot_plan* plan, ingot_arena* memory,
                                     const ingot_vulkan_options* options);
void ingot_vulkan_destroy(ingot_vulkan* gpu);

bool ingot_vulkan_in_use(const ingot_vulkan* gpu);
/* These three functions write their result to `text`, truncated to fit `size` bytes and
 * null-terminated, and return `text`. */
const char* ingot_vulkan_reason(const ingot_vulkan* gpu, char* text, size_t size);
const char* ingot_vulkan_device_name(const ingot_vulkan* gpu, char* text, size_t size);
const char* ingot_vulkan_driver_name(const ingot_vulkan* gpu, char* text, size_t size);
uint64_t ingot_vulkan_steps_run(const ingot_vulkan* gpu);

size_t ingot_vulkan_pipeline_cache_bytes(const ingot_vulkan* gpu);
/* Writes the pipeline cache to `room`. Returns the number of bytes written, or zero on failure. */
size_t ingot_vulkan_save_pipeline_cache(const ingot_vulkan* gpu, void* room, size_t size);
bool ingot_vulkan_took_pipeline_cache(const ingot_vulkan* gpu);

void ingot_vulkan_time_steps(ingot_vulkan* gpu, bool is_on);
/* Returns the GPU time of step `step` in the last timed run, or -1 if no timing is available. */
int64_t ingot_vulkan_step_nanoseconds(const ingot_vulkan* gpu, size_t step);
void ingot_vulkan_drop_state(ingot_vulkan* gpu);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */
#endif
