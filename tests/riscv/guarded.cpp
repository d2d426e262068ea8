// `Guarded` buffers on a RISC-V core, whose physical memory protection forbids their guard pages.
#include "tests/kernels/guarded.h"

#include <malloc.h>

#include <algorithm>
#include <array>

#include "base/rounding.h"
#include "platform/riscv/core.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

constexpr std::size_t kGuardPage = 4096;
// The owner and the page of each of the first eight regions. A page of zero is no memory.
std::array<const Guarded*, 8> owners;
std::array<std::uintptr_t, 8> pages;

// Forbids `pages`, and allows all else through a last region. Machine mode ignores regions that can
// be changed, so loads and stores are made to count as those of user mode.
void protect() {
  constexpr std::uint32_t kFourForbidden = 0x1818'1818;
  constexpr std::uint32_t kOneAllowed = 0x1F;
  constexpr std::uint32_t kPreviousMode = 3 << 11;
  constexpr std::uint32_t kAccessesInPreviousMode = 1 << 17;
  std::array<std::uint32_t, 8> regions{};
  std::ranges::transform(pages, regions.begin(),
                         [](std::uintptr_t page) { return (page + kGuardPage / 2 - 1) / 4; });
  asm volatile(INGOT_WITH_CSRS(R"(
      .irp n, 0, 1, 2, 3, 4, 5, 6, 7
        lw t0, 4 * \n(%0)
        csrw pmpaddr\n, t0
      .endr
      li t0, -1
      csrw pmpaddr8, t0
      csrw pmpcfg2, %2
      csrw pmpcfg0, %1
      csrw pmpcfg1, %1
      csrc mstatus, %3
      csrs mstatus, %4
  )")::"r"(regions.data()),
               "r"(kFourForbidden), "r"(kOneAllowed), "r"(kPreviousMode),
               "r"(kAccessesInPreviousMode)
               : "t0", "memory");
}

}  // namespace

Guarded::Guarded(std::size_t size, Guard guard)
    : page_(kGuardPage),
      usable_(round_up(size, page_)),
      mapping_(static_cast<std::byte*>(memalign(page_, usable_ + page_))),
      bytes_(mapping_ + (guard == Guard::kAfter ? usable_ - size : page_), size) {
  const std::size_t region = std::ranges::find(owners, nullptr) - owners.begin();
  REQUIRE(mapping_ != nullptr && region != owners.size());
  owners[region] = this;
  pages[region] =
      reinterpret_cast<std::uintptr_t>(mapping_) + (guard == Guard::kAfter ? usable_ : 0);
  protect();
  std::ranges::fill(bytes_, kJunk);
}

Guarded::~Guarded() {
  const std::size_t region = std::ranges::find(owners, this) - owners.begin();
  owners[region] = nullptr;
  pages[region] = 0;
  protect();
  free(mapping_);
}

void Guarded::make_read_only() const {}

}  // namespace ingot::testing
