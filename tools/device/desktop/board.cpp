// Implements the clock, the RAM and the threads of `DesktopBoard`.
#include "tools/device/desktop/board.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

namespace ingot::tools {
namespace {

class StandardThreads final : public Threads {
 public:
  explicit StandardThreads(std::uint32_t count) {
    for (std::uint32_t index = 1; index < count; ++index)
      workers_.emplace_back([this, index] { serve(index); });
  }
  StandardThreads(const StandardThreads&) = delete;
  StandardThreads& operator=(const StandardThreads&) = delete;
  ~StandardThreads() {
    start(0, nullptr, nullptr);
    for (std::thread& worker : workers_) worker.join();
  }

  std::uint32_t count() const override { return static_cast<std::uint32_t>(workers_.size() + 1); }

  void run(std::uint32_t shares, Work work, void* context) override {
    start(shares, work, context);
    work(context, 0);
    for (std::uint32_t left = busy_; left != 0; left = busy_) await_change(busy_, left);
  }

 private:
  // Steps follow one another sooner than a sleeping thread wakes, so it stays awake for a while.
  static void await_change(const std::atomic<std::uint32_t>& value, std::uint32_t old) {
    constexpr int kYields = 2000;
    for (int i = 0; i < kYields && value == old; ++i) std::this_thread::yield();
    value.wait(old);
  }

  // A null `work` ends the threads.
  void start(std::uint32_t shares, Work work, void* context) {
    shares_ = shares;
    work_ = work;
    context_ = context;
    busy_ = count() - 1;
    ++turn_;
    turn_.notify_all();
  }

  void serve(std::uint32_t index) {
    for (std::uint32_t turn = 0;; ++turn) {
      await_change(turn_, turn);
      if (work_ == nullptr) return;
      if (index < shares_) work_(context_, index);
      if (--busy_ == 0) busy_.notify_one();
    }
  }

  std::uint32_t shares_ = 0;
  Work work_ = nullptr;
  void* context_ = nullptr;
  std::atomic<std::uint32_t> turn_ = 0;
  std::atomic<std::uint32_t> busy_ = 0;
  std::vector<std::thread> workers_;
};

}  // namespace

bool DesktopBoard::Store::prepare(std::size_t plan_bytes) {
  plan_ = Mapping::of_zeros(plan_bytes);
  return !plan_.bytes().empty();
}

bool DesktopBoard::Store::append(std::size_t offset, std::span<const std::byte> bytes,
                                 bool /*is_last*/) {
  std::ranges::copy(bytes, plan_.bytes().subspan(offset).begin());
  return true;
}

std::uint64_t DesktopBoard::now() {
  const std::chrono::nanoseconds time = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(time.count());
}

std::span<std::byte> DesktopBoard::claim(std::size_t bytes) {
  ram_ = Mapping::of_zeros(bytes);
  return ram_.bytes();
}

Threads* DesktopBoard::start_threads(std::uint32_t count, std::uint32_t most) {
  pool_.reset();
  count =
      std::min({count != 0 ? count : std::thread::hardware_concurrency(), most, Threads::kMost});
  if (count > 1) pool_ = std::make_shared<StandardThreads>(count);
  return pool_.get();
}

}  // namespace ingot::tools
