/* The C99 API of the Linux thread pool and file store. It follows the conventions stated in
 * <ingot/ingot.h>. */
#ifndef INGOT_INGOT_LINUX_H
#define INGOT_INGOT_LINUX_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming) */
#include <ingot/ingot.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The thread pool, as in <ingot/thread_pool.h>. */

typedef struct ingot_thread_pool {
  INGOT_OPAQUE(0, 8192);
} ingot_thread_pool;
#define INGOT_THREAD_STACK_BYTES (128 * 1024)

/* Divides the `size` bytes at `stacks` into stacks of INGOT_THREAD_STACK_BYTES, and starts one
 * thread on each stack. */
ingot_threads* ingot_thread_pool_init(ingot_thread_pool* storage, void* stacks, size_t size);
/* In these two functions, `pool` is the pointer that `ingot_thread_pool_init` returned. */
uint32_t ingot_thread_pool_count(const ingot_threads* pool);
void ingot_thread_pool_destroy(ingot_threads* pool);

/* The plan store that uses a file, as in <ingot/file_store.h>. */

typedef struct ingot_file_store {
  INGOT_OPAQUE(16, 0);
} ingot_file_store;

ingot_store* ingot_file_store_init(ingot_file_store* storage, const char* path);
ingot_store* ingot_file_store_init_with_key(ingot_file_store* storage, const char* path,
                                            const ingot_public_key* key);
void ingot_file_store_destroy(ingot_file_store* storage);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */
#endif
