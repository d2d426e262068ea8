// `Threads`, the interface through which a runner uses several threads.
#pragma once

#include <ingot/kernel.h>

#include <cstdint>

namespace ingot {

// A set of threads among which a runner divides the tiles (independent parts) of each step.
// `<ingot/thread_pool.h>` implements it for Linux. Under an RTOS, an implementation needs only a
// task and a semaphore for each thread.
class Threads {
 public:
  static constexpr std::uint32_t kMost = 64;
  using Work = void (*)(void* context, std::uint32_t index);

  // Returns the number of threads, including the calling thread.
  virtual std::uint32_t count() const = 0;
  // Calls `work(context, index)` once for each index in [0, shares), and returns when all the calls
  // have finished. `shares` is at most `count()`. The workers must see all the caller's earlier
  // writes, and on return the caller must see all the workers' writes.
  virtual void run(std::uint32_t shares, Work work, void* context) = 0;

 protected:
  Threads() = default;
  ~Threads() = default;

 private:
  friend class Runner;

  // Runs all the tiles of one step on at most `most` threads. The runner calls this through the
  // pointer `share_`, so that firmware which creates no `Threads` does not link the code.
  static Status share(Threads& threads, const Kernel& kernel, const Call& call, std::uint32_t most);
  decltype(&share) share_ = share;
};

}  // namespace ingot
