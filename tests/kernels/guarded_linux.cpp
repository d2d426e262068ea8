// Implements `Guarded` on Linux, with `mmap` and `mprotect`.
#include <sys/mman.h>
#include <unistd.h>

#include "base/rounding.h"
#include "tests/kernels/guarded.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {

Guarded::Guarded(std::size_t size, Guard guard)
    : page_(static_cast<std::size_t>(sysconf(_SC_PAGESIZE))),
      usable_(round_up(size, page_)),
      mapping_(static_cast<std::byte*>(
          mmap(nullptr, usable_ + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
      bytes_(mapping_ + page_ + (guard == Guard::kAfter ? usable_ - size : 0), size) {
  REQUIRE(mapping_ != MAP_FAILED);
  // Under QEMU, `mprotect` fails for a length of zero.
  if (size != 0) REQUIRE(mprotect(mapping_ + page_, usable_, PROT_READ | PROT_WRITE) == 0);
  std::ranges::fill(bytes_, kJunk);
}

Guarded::~Guarded() { munmap(mapping_, usable_ + 2 * page_); }

void Guarded::make_read_only() const {
  REQUIRE(mprotect(mapping_ + page_, usable_, PROT_READ) == 0);
}

}  // namespace ingot::testing
