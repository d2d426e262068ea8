// The kernel tests on an emulated Cortex-M, with a heap and a console by semihosting.
#include <malloc.h>
#include <unistd.h>

#include <cstdio>

#include "kernels/common/tiling.h"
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

void set_region(std::size_t number, std::uint32_t base, std::uint32_t limit) {
  reg(kRegionNumber) = number;
  reg(kRegionLimit) = 0;
  reg(kRegionBase) = base;
  reg(kRegionLimit) = limit;
  platform::synchronize();
}

// Armv7-M can deny a region. Armv8-M cannot, but faults where two overlap.
void forbid(std::size_t number, const std::byte* page) {
  const auto base = reinterpret_cast<std::uintptr_t>(page);
  set_region(number, base, (__ARM_ARCH >= 8 ? base + kPage - 32 : 9 << 1) | 1);
}

void reset() {
  constexpr std::uintptr_t kCoprocessorAccess = 0xE000'ED88;
  reg(kCoprocessorAccess) = 0xFU << 20;
  if (__ARM_ARCH >= 8) set_region(guards.size(), 0x6000'0000, 0xDFFF'FFE0 | 1);  // The heap.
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
