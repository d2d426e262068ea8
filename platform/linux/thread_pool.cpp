// Implements `ThreadPool` with POSIX threads, spinning and futexes.
#include <ingot/thread_pool.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace ingot {
namespace {

// A waiting thread spins before it sleeps, because steps follow one another within microseconds,
// while waking a sleeping thread takes tens of microseconds. It yields periodically, so that any
// other thread on the same core can make progress.
constexpr int kSpinsPerYield = 200;
constexpr int kYields = 200;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__ARM_ARCH) && __ARM_ARCH >= 7
  asm volatile("yield");
#endif
}

}  // namespace

void ThreadPool::Signal::set(std::uint32_t value) {
  value_ = value;
  if (has_sleeper_) syscall(SYS_futex, &value_, FUTEX_WAKE_PRIVATE, 1);
}

void ThreadPool::Signal::await(std::uint32_t value) {
  for (int spin = 1; spin <= kSpinsPerYield * kYields; ++spin) {
    if (value_.load(std::memory_order_acquire) == value) return;
    spin % kSpinsPerYield == 0 ? static_cast<void>(sched_yield()) : relax();
  }
  has_sleeper_ = true;
  for (std::uint32_t seen = value_; seen != value; seen = value_)
    syscall(SYS_futex, &value_, FUTEX_WAIT_PRIVATE, seen, nullptr);
  has_sleeper_ = false;
}

void ThreadPool::Worker::start(Work next, void* with) {
  work = next;
  context = with;
  begun.set(++turn);
}

void ThreadPool::Worker::serve() {
  for (std::uint32_t expected = 1;; ++expected) {
    begun.await(expected);
    if (work == nullptr) return;
    work(context, index);
    done.set(expected);
  }
}

ThreadPool::ThreadPool(std::span<std::byte> stacks, std::size_t stack_bytes) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return;
  const auto serve = [](void* worker) -> void* {
    static_cast<Worker*>(worker)->serve();
    return nullptr;
  };
  for (; count_ < kMost && stacks.size() >= stack_bytes;
       ++count_, stacks = stacks.subspan(stack_bytes)) {
    Worker& worker = workers_[count_ - 1];
    worker.index = count_;
    if (pthread_attr_setstack(&attributes, stacks.data(), stack_bytes) != 0 ||
        pthread_create(&worker.thread, &attributes, serve, &worker) != 0)
      break;
  }
  pthread_attr_destroy(&attributes);
}

ThreadPool::~ThreadPool() {
  for (Worker& worker : std::span(workers_).first(count_ - 1)) {
    worker.start(nullptr, nullptr);
    pthread_join(worker.thread, nullptr);
  }
}

void ThreadPool::run(std::uint32_t shares, Work work, void* context) {
  const std::span<Worker> others = std::span(workers_).first(shares - 1);
  for (Worker& worker : others) worker.start(work, context);
  work(context, 0);
  for (Worker& worker : others) worker.done.await(worker.turn);
}

}  // namespace ingot
