#include <ingot/threads.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace ingot {
namespace {

// Each thread has one run of tiles. It then meets the same rows in step after step, which keeps
// them in its own cache. Cores are not equally fast, so the end of a long run goes to whichever
// thread comes for it first.
class Job {
 public:
  Job(const Kernel& kernel, const Call& call, std::uint32_t tiles, std::uint32_t shares)
      : kernel_(kernel), call_(call), tiles_(tiles), shares_(shares) {}

  void run(std::uint32_t thread) {
    const std::size_t bytes = call_.scratch.size() / shares_ / kAlignment * kAlignment;
    Call own = call_;
    own.scratch = call_.scratch.subspan(thread * bytes, bytes);
    if constexpr (std::atomic<std::uint32_t>::is_always_lock_free) {
      if (tiles_ >= kParts * shares_) {
        run_parts(own, thread, thread, {0, kOwnParts});
        for (std::uint32_t i = 0; i < shares_; ++i) help(own, thread, (thread + i) % shares_);
        return;
      }
    }
    run_parts(own, thread, thread, {0, kParts});
  }

  // The first fault is the one that a single thread would have met.
  Status status() const {
    return std::ranges::min(std::span(faults_).first(shares_), {}, &Fault::tile).status;
  }

 private:
  static constexpr std::uint32_t kParts = 8;
  static constexpr std::uint32_t kOwnParts = 6;

  struct Fault {
    std::uint32_t tile = UINT32_MAX;
    Status status;
  };

  void help(const Call& call, std::uint32_t thread, std::uint32_t share) {
    for (std::uint32_t part = 0; (part = kOwnParts + taken_[share].fetch_add(1)) < kParts;)
      run_parts(call, thread, share, {part, part + 1});
  }

  void run_parts(const Call& call, std::uint32_t thread, std::uint32_t share, Range parts) {
    const auto boundary = [&](std::uint32_t part) {
      return static_cast<std::uint32_t>(std::uint64_t{tiles_} * (share * kParts + part) / shares_ /
                                        kParts);
    };
    const Range tiles{boundary(parts.begin), boundary(parts.end)};
    if (const Status status = kernel_.run(call, tiles);
        !status && tiles.begin < faults_[thread].tile)
      faults_[thread] = {tiles.begin, status};
  }

  const Kernel& kernel_;
  const Call& call_;
  std::uint32_t tiles_;
  std::uint32_t shares_;
  std::array<std::atomic<std::uint32_t>, Threads::kMost> taken_{};
  std::array<Fault, Threads::kMost> faults_{};
};

}  // namespace

Status Threads::share(Threads& threads, const Kernel& kernel, const Call& call,
                      std::uint32_t most) {
  const std::uint32_t tiles = kernel.count_tiles(call);
  const std::uint32_t shares = std::min({most, threads.count(), tiles, kMost});
  if (shares <= 1) return kernel.run(call, {0, tiles});
  Job job(kernel, call, tiles, shares);
  threads.run(
      shares, [](void* context, std::uint32_t index) { static_cast<Job*>(context)->run(index); },
      &job);
  return job.status();
}

}  // namespace ingot
