// Tests `vulkan::Pool`, the thread-safe allocator that serves the driver's host allocations.
#include <doctest/doctest.h>
#include <ingot/vulkan_pool.h>

#include <algorithm>
#include <atomic>
#include <random>
#include <thread>
#include <vector>

namespace ingot::testing {
namespace {

// Allocates, resizes and frees random blocks in `pool`. Returns the number of times that a block
// was misaligned or had lost its contents.
int churn(vulkan::Pool& pool, unsigned seed) {
  std::minstd_rand random(seed);
  std::array<std::span<std::uint8_t>, 50> blocks;
  int faults = 0;
  for (int turn = 0; turn < 20'000; ++turn) {
    const std::size_t slot = random() % blocks.size();
    const auto mark = static_cast<std::uint8_t>(seed * blocks.size() + slot);
    const std::size_t bytes = random() % 3 == 0 ? 0 : random() % 5000;
    const std::size_t alignment = std::size_t{1} << random() % 10;
    auto* moved =
        static_cast<std::uint8_t*>(pool.reallocate(blocks[slot].data(), bytes, alignment));
    if (moved == nullptr && bytes != 0) continue;
    const std::size_t kept = std::min(bytes, blocks[slot].size());
    faults += reinterpret_cast<std::uintptr_t>(moved) % alignment != 0 ||
              std::any_of(moved, moved + kept, [&](std::uint8_t byte) { return byte != mark; });
    blocks[slot] = {moved, bytes};
    std::ranges::fill(blocks[slot], mark);
  }
  for (const auto block : blocks) pool.free(block.data());
  return faults;
}

TEST_CASE("a pool serves threads until it is full, and is one block again afterwards") {
  std::vector<std::byte> memory(200'000);
  vulkan::Pool pool({memory.data() + 3, memory.size() - 3});
  std::atomic<int> faults = 0;
  {
    std::vector<std::jthread> threads(3);
    for (unsigned i = 0; i < threads.size(); ++i)
      threads[i] = std::jthread([&, i] { faults += churn(pool, i + 1); });
  }
  CHECK(faults == 0);
  CHECK(pool.used_bytes() == 0);
  CHECK(pool.high_water_bytes() <= memory.size());
  CHECK(pool.allocate(SIZE_MAX, 1) == nullptr);
  CHECK(pool.allocate(memory.size() - 128, 16) != nullptr);
}

}  // namespace
}  // namespace ingot::testing
