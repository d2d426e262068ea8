// Lets the kernel tests run on an emulated Cortex-M. It provides start-up code, a heap, and
// `Guarded` buffers that use the MPU. The console works through semihosting.
#include <malloc.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "base/rounding.h"
#include "platform/cortex_m/core.h"
#include "tests/kernels/guarded.h"
#include "tests/kernels/harness.h"

extern "C" void _start();  // NOLINT(bugprone-reserved-identifier): the C library's.

namespace ingot::testing {
namespace {

using platform::reg;

constexpr std::uintptr_t kMpuControl = 0xE000'ED94;
constexpr std::uintptr_t kRegionNumber = 0xE000'ED98;
constexpr std::uintptr_t kRegionBase = 0xE000'ED9C;
constexpr std::uintptr_t kRegionLimit = 0xE000'EDA0;
constexpr std::size_t kPage = 1024;
std::array<const Guarded*, 8> guards;
// The heap is in the board's external RAM, whose address differs between the AN547 (Armv8-M) and
// the AN386 (Armv7-M).
constexpr std::uintptr_t kHeap = __ARM_ARCH >= 8 ? 0x6000'0000 : 0x2100'0000;
constexpr std::size_t kHeapBytes = std::size_t{16} << 20;

void set_region(std::size_t number, std::uint32_t base, std::uint32_t limit) {
  reg(kRegionNumber) = number;
  reg(kRegionLimit) = 0;
  reg(kRegionBase) = base;
  reg(kRegionLimit) = limit;
  platform::synchronize();
}

// Uses MPU region `number` to make any access to `page` fault. Armv7-M has a no-access permission.
// Armv8-M does not, but it faults where two regions overlap, and `reset` covers the whole heap with
// another region.
void forbid(std::size_t number, const std::byte* page) {
  const auto base = reinterpret_cast<std::uintptr_t>(page);
  set_region(number, base, (__ARM_ARCH >= 8 ? base + kPage - 32 : 9 << 1) | 1);
}

void reset() {
  constexpr std::uintptr_t kCoprocessorAccess = 0xE000'ED88;
  reg(kCoprocessorAccess) = 0xFU << 20;
  if (__ARM_ARCH >= 8) set_region(guards.size(), kHeap, (kHeap + kHeapBytes - 32) | 1);
  constexpr std::uint32_t kOnWithDefaultMap = 0b101;
  reg(kMpuControl) = kOnWithDefaultMap;
  platform::synchronize();
  _start();
}

void fault() {
  std::puts("FAULT: a kernel may have left its operands");
  _exit(1);
}

struct Vectors {
  std::uint32_t stack;
  std::array<void (*)(), 6> handlers;
};
[[gnu::section(".vectors"), gnu::used]] constexpr Vectors kVectors{
    0x2001'0000, {reset, fault, fault, fault, fault, fault}};

}  // namespace

Guarded::Guarded(std::size_t size, Guard guard)
    : page_(kPage),
      usable_(round_up(size, page_)),
      mapping_(static_cast<std::byte*>(memalign(page_, usable_ + 2 * page_))),
      bytes_(mapping_ + page_ + (guard == Guard::kAfter ? usable_ - size : 0), size) {
  auto* slot = std::ranges::find(guards, nullptr);
  REQUIRE((mapping_ != nullptr && slot != guards.end()));
  *slot = this;
  forbid(slot - guards.begin(), guard == Guard::kAfter ? mapping_ + page_ + usable_ : mapping_);
  std::ranges::fill(bytes_, kJunk);
}

Guarded::~Guarded() {
  auto* slot = std::ranges::find(guards, this);
  *slot = nullptr;
  set_region(slot - guards.begin(), 0, 0);
  free(mapping_);
}

void Guarded::make_read_only() const {}

}  // namespace ingot::testing

// A stub: <random> refers to `getentropy`, which the board's C library lacks.
extern "C" int getentropy(void* /*buffer*/, std::size_t /*size*/) { return -1; }

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" void* _sbrk(std::ptrdiff_t more) {
  using namespace ingot::testing;
  static std::size_t used = 0;
  const std::uintptr_t address =
      used + more > kHeapBytes ? UINTPTR_MAX : kHeap + std::exchange(used, used + more);
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}
