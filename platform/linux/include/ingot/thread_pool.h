// `ThreadPool`, the implementation of `Threads` for Linux.
#pragma once

#include <ingot/threads.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <span>

namespace ingot {

// A pool of POSIX threads whose stacks the caller provides. Between steps, the threads spin briefly
// and then sleep. Only one runner at a time may use a pool.
//
//   alignas(ingot::kAlignment) static std::byte stacks[3 * ingot::ThreadPool::kStackBytes];
//   ingot::ThreadPool pool(stacks);   // Three workers, plus the calling thread.
//   auto runner = ingot::Runner::create(*plan, {.arena = arena, .threads = &pool});
class ThreadPool final : public Threads {
 public:
  // The default stack size of a thread. It is enough for any of Ingot's kernels, and is the minimum
  // that glibc accepts on AArch64.
  static constexpr std::size_t kStackBytes = std::size_t{128} * 1024;

  // Divides `stacks` into stacks of `stack_bytes` bytes, and starts one thread on each. If the
  // system cannot create a thread, the pool keeps the threads that it has started so far.
  explicit ThreadPool(std::span<std::byte> stacks, std::size_t stack_bytes = kStackBytes);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  std::uint32_t count() const override { return count_; }
  void run(std::uint32_t shares, Work work, void* context) override;

 private:
  // A counter that one thread sets while another thread waits for it to reach a given value.
  class Signal {
   public:
    void set(std::uint32_t value);
    void await(std::uint32_t value);

   private:
    std::atomic<std::uint32_t> value_ = 0;
    std::atomic<bool> has_sleeper_ = false;
  };

  // The state of one worker thread. It is aligned to a cache line to avoid false sharing.
  struct alignas(64) Worker {
    Signal begun;
    Signal done;
    std::uint32_t turn = 0;
    std::uint32_t index = 0;
    Work work = nullptr;  // The function to run next. Null tells the thread to exit.
    void* context = nullptr;
    pthread_t thread{};

    void start(Work next, void* with);
    void serve();
  };

  std::array<Worker, kMost - 1> workers_;
  std::uint32_t count_ = 1;
};

}  // namespace ingot
