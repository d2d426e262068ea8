/* `ingot::platform` on Linux in C99, by the rules of <ingot/ingot.h>. */
#ifndef INGOT_INGOT_LINUX_H
#define INGOT_INGOT_LINUX_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming) */
#include <ingot/ingot.h>

#ifdef __cplusplus
extern "C" {
#endif

/* <ingot/thread_pool.h> */

typedef struct ingot_thread_pool {
  INGOT_OPAQUE(0, 8192);
} ingot_thread_pool;
#define INGOT_THREAD_STACK_BYTES (128 * 1024)

/* Starts a thread for each INGOT_THREAD_STACK_BYTES of `stacks`. */
ingot_threads* ingot_thread_pool_init(ingot_thread_pool* storage, void* stacks, size_t size);
/* These two take what that returned. */
uint32_t ingot_thread_pool_count(const ingot_threads* pool);
void ingot_thread_pool_destroy(ingot_threads* pool);

/* <ingot/file_store.h> */

typedef struct ingot_file_store {
  INGOT_OPAQUE(16, 0);
} ingot_file_store;

ingot_store* ingot_file_store_init(ingot_file_store* storage, const char* path);
void ingot_file_store_destroy(ingot_file_store* storage);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */
#endif
