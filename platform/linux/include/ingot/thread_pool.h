#pragma once

#include <ingot/threads.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <span>

namespace ingot {

// POSIX threads on the caller's stacks. Between steps they spin for a moment, and then sleep. One
// runner at a time may use a pool.
//
//   alignas(ingot::kAlignment) static std::byte stacks[3 * ingot::ThreadPool::kStackBytes];
//   ingot::ThreadPool pool(stacks);   // Three, and the caller's own.
//   auto runner = ingot::Runner::create(*plan, {.arena = arena, .threads = &pool});
class ThreadPool final : public Threads {
 public:
  // Enough for any of Ingot's kernels, and the least that glibc takes on AArch64.
  static constexpr std::size_t kStackBytes = std::size_t{128} * 1024;

  // Starts a thread for each `stack_bytes` of `stacks`. If the system refuses one, there are fewer.
  explicit ThreadPool(std::span<std::byte> stacks, std::size_t stack_bytes = kStackBytes);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  std::uint32_t count() const override { return count_; }
  void run(std::uint32_t shares, Work work, void* context) override;

 private:
  // A number that one thread sets and another waits for.
  class Signal {
   public:
    void set(std::uint32_t value);
    void await(std::uint32_t value);

   private:
    std::atomic<std::uint32_t> value_ = 0;
    std::atomic<bool> has_sleeper_ = false;
  };

  // In a cache line of its own.
  struct alignas(64) Worker {
    Signal begun;
    Signal done;
    std::uint32_t turn = 0;
    std::uint32_t index = 0;
    Work work = nullptr;  // Null ends the thread.
    void* context = nullptr;
    pthread_t thread{};

    void start(Work next, void* with);
    void serve();
  };

  std::array<Worker, kMost - 1> workers_;
  std::uint32_t count_ = 1;
};

}  // namespace ingot
