#include <ingot/threads.h>

#include <algorithm>
#include <array>

namespace ingot {

// Each thread takes one run of tiles. It then meets the same rows in step after step, which keeps
// them in its own cache.
Status Threads::share(Threads& threads, const Kernel& kernel, const Call& call,
                      std::uint32_t most) {
  struct Job {
    const Kernel& kernel;
    const Call& call;
    std::uint32_t tiles;
    std::uint32_t shares;
    std::array<Status, kMost> statuses{};

    Status run(std::uint32_t index) const {
      const auto boundary = [&](std::uint64_t at) {
        return static_cast<std::uint32_t>(tiles * at / shares);
      };
      const std::size_t bytes = call.scratch.size() / shares / kAlignment * kAlignment;
      Call own = call;
      own.scratch = call.scratch.subspan(index * bytes, bytes);
      return kernel.run(own, {boundary(index), boundary(index + 1)});
    }
  };
  const std::uint32_t tiles = kernel.count_tiles(call);
  Job job{kernel, call, tiles, std::min({most, threads.count(), tiles, kMost})};
  if (job.shares <= 1) return kernel.run(call, {0, tiles});
  threads.run(
      job.shares,
      [](void* context, std::uint32_t index) {
        Job& own = *static_cast<Job*>(context);
        own.statuses[index] = own.run(index);
      },
      &job);
  // The first fault is the one that a single thread would have met.
  const auto* fault =
      std::ranges::find_if(job.statuses, [](const Status& status) { return !status; });
  return fault != job.statuses.end() ? *fault : Status{};
}

}  // namespace ingot
