#pragma once

#include <ingot/kernel.h>

#include <cstdint>

namespace ingot {

// Threads that share the tiles of a step. `<ingot/thread_pool.h>` has them for Linux; under an
// RTOS, a task and a semaphore for each will do.
class Threads {
 public:
  static constexpr std::uint32_t kMost = 64;
  using Work = void (*)(void* context, std::uint32_t index);

  // The caller's own included.
  virtual std::uint32_t count() const = 0;
  // Calls `work` once for each index below `shares`, which is at most the count, and returns when
  // all have returned. What the caller wrote before is visible to them, and what they wrote to the
  // caller.
  virtual void run(std::uint32_t shares, Work work, void* context) = 0;

 protected:
  Threads() = default;
  ~Threads() = default;

 private:
  friend class Runner;

  // A whole step on at most so many threads. It is called through a pointer, so that firmware with
  // no threads does not link it.
  static Status share(Threads& threads, const Kernel& kernel, const Call& call, std::uint32_t most);
  decltype(&share) share_ = share;
};

}  // namespace ingot
