// Divides the tiles of one step among several threads.
#include <ingot/threads.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace ingot {
namespace {

// One step that is being run by several threads. Each thread gets one contiguous range of tiles,
// called a share, so it works on the same rows in successive steps and finds them in its own cache.
// Cores may differ in speed, so if there are enough tiles, the last quarter of each share goes to
// whichever thread becomes free first.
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

  // Returns the error from the earliest tile that failed, which is the error that a single-threaded
  // run would have reported.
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
