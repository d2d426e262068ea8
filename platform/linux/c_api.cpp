// Implements <ingot/ingot_linux.h>, the C API of the thread pool and the file store.
#include <ingot/file_store.h>
#include <ingot/ingot_linux.h>
#include <ingot/thread_pool.h>

#include "runtime/c/bridge.h"

using namespace ingot;
using namespace ingot::c;

static_assert(std::size_t{INGOT_THREAD_STACK_BYTES} == ThreadPool::kStackBytes &&
              sizeof(ThreadPool) + alignof(ThreadPool) <= sizeof(ingot_thread_pool));

ingot_threads* ingot_thread_pool_init(ingot_thread_pool* storage, void* stacks, size_t size) {
  void* place = storage;
  std::size_t room = sizeof *storage;
  Threads* pool = new (std::align(alignof(ThreadPool), sizeof(ThreadPool), place, room))
      ThreadPool(bytes(stacks, size));
  return reinterpret_cast<ingot_threads*>(pool);
}

uint32_t ingot_thread_pool_count(const ingot_threads* pool) { return as<Threads>(pool).count(); }
void ingot_thread_pool_destroy(ingot_threads* pool) {
  static_cast<ThreadPool&>(as<Threads>(pool)).~ThreadPool();
}

ingot_store* ingot_file_store_init(ingot_file_store* storage, const char* path) {
  return ingot_file_store_init_with_key(storage, path, nullptr);
}

ingot_store* ingot_file_store_init_with_key(ingot_file_store* storage, const char* path,
                                            const ingot_public_key* key) {
  return reinterpret_cast<ingot_store*>(static_cast<PlanStore*>(
      construct<FileStore>(storage, path, key != nullptr ? &as<PublicKey>(key) : nullptr)));
}

void ingot_file_store_destroy(ingot_file_store* storage) { as<FileStore>(storage).~FileStore(); }
