// Tests that the runtime refuses memory in which its unaligned accesses would fault. QEMU does not
// fault on such accesses to Device memory, so the test checks only the runtime's decisions. Neither
// `Runner::create` nor binding a buffer accesses the memory, so the test can use addresses where
// the board has none.
#include <algorithm>

#include "digits.h"
#include "platform/cortex_m/board.h"
#include "platform/cortex_m/core.h"

namespace {

using namespace ingot;
using platform::reg;

constexpr std::uintptr_t kSdram = 0xC000'0000;
constexpr std::uint32_t kRegionBytes = 64 * 1024;
constexpr Code kRefused = Code::kUnalignedAccessFaults;
static_assert(DIGITS_ARENA_BYTES > 32 && DIGITS_ARENA_BYTES <= kRegionBytes / 8);

constexpr std::uintptr_t kCcr = 0xE000'ED14;
constexpr std::uintptr_t kCtrl = 0xE000'ED94;
constexpr std::uintptr_t kRnr = 0xE000'ED98;
constexpr std::uintptr_t kRbar = 0xE000'ED9C;
constexpr std::uintptr_t kRasrOrRlar = 0xE000'EDA0;

alignas(kAlignment) std::byte arena[DIGITS_ARENA_BYTES];
alignas(kRegionBytes) std::byte copy_of_plan[kRegionBytes];
std::array<Binding, 2> bindings;

platform::Console console;
int failures = 0;

void check(bool holds, int line = __builtin_LINE()) {
  if (holds) return;
  ++failures;
  console << "the check in line " << line << " failed\n";
}

std::span<std::byte> bytes_at(std::uintptr_t address, std::size_t count) {
  return {reinterpret_cast<std::byte*>(address), count};  // NOLINT(performance-no-int-to-ptr)
}

Code create(const Plan& plan, std::uintptr_t arena_address) {
  return Runner::create(plan,
                        {.arena = bytes_at(arena_address, sizeof arena), .bindings = bindings})
      .error()
      .code;
}

// Turns the MPU on or off. When it is on, the default memory map applies outside its regions.
void switch_mpu(bool is_on) {
  reg(kCtrl) = is_on ? 5 : 0;
  platform::synchronize();
}

#if __ARM_ARCH >= 8
// Indices of the Normal and the Device memory attributes that `prepare_mpu` writes to the MAIR
// registers.
constexpr std::array<std::uint32_t, 3> kNormal{1, 4, 6};
constexpr std::array<std::uint32_t, 3> kDevice{0, 2, 5};

void prepare_mpu() {
  reg(0xE000'EDC0) = 0x0004'4400;
  reg(0xE000'EDC4) = 0x00AA'0CFF;
}

void set_region(std::uint32_t number, std::uintptr_t base, std::uint32_t type) {
  reg(kRnr) = number;
  reg(kRbar) = base | 2;
  reg(kRasrOrRlar) = (base + kRegionBytes - 32) | type << 1 | 1;
  platform::synchronize();
}
#else
// Values of a region's TEX, S, C and B bits. The Normal types are write-through, non-cacheable and
// write-back. The Device types are Strongly-ordered, shareable and non-shareable Device.
constexpr std::array<std::uint32_t, 3> kNormal{0b000'010, 0b001'000, 0b101'001};
constexpr std::array<std::uint32_t, 3> kDevice{0b000'000, 0b000'101, 0b010'000};

void prepare_mpu() {}

void set_region(std::uint32_t number, std::uintptr_t base, std::uint32_t type,
                std::uint32_t disabled_subregions = 0, std::uint32_t size_log2 = 16) {
  reg(kRnr) = number;
  reg(kRbar) = base;
  reg(kRasrOrRlar) = 3U << 24 | type << 16 | disabled_subregions << 8 | (size_log2 - 1) << 1 | 1;
  platform::synchronize();
}
#endif

void clear_mpu() {
  switch_mpu(false);
  for (std::uint32_t number = 0; number < 8; ++number) {
    reg(kRnr) = number;
    reg(kRasrOrRlar) = 0;
  }
}

void test_default_map(const Plan& plan) {
  for (const std::uintptr_t normal : {0x1000'0000U, 0x3000'0000U, 0x6000'0000U, 0x9000'0000U})
    check(create(plan, normal) == Code::kOk);
  for (const std::uintptr_t device : {0x4000'0000U, 0xA000'0000U, 0xC000'0000U, 0xF000'0000U})
    check(create(plan, device) == kRefused);
  check(create(plan, 0x7FFF'FFF0) == Code::kOk);
  check(create(plan, 0x9FFF'FFF0) == kRefused);

  const std::span<std::byte> sdram = bytes_at(kSdram, kRegionBytes);
  const Status external = Runner::create(plan, {.arena = arena, .external = sdram}).error();
  check(external.code == kRefused && external.value == kSdram);
  Result<Runner> runner = Runner::create(plan, {.arena = arena, .bindings = bindings});
  check(runner->bind_input(0, Type::kInt8, sdram.first(plan.input(0).bytes)).code == kRefused);
  check(runner->bind_output(0, Type::kInt8, sdram.first(plan.output(0).bytes)).code == kRefused);
  check(Plan::open(sdram, digits_kernels).error().code == kRefused);
}

void test_mpu(const Plan& plan) {
  set_region(3, kSdram, kNormal[0]);
  check(create(plan, kSdram) == kRefused);
  switch_mpu(true);
  for (const std::uint32_t type : kDevice) {
    set_region(3, kSdram, type);
    check(create(plan, kSdram) == kRefused);
  }
  for (const std::uint32_t type : kNormal) {
    set_region(3, kSdram, type);
    check(create(plan, kSdram) == Code::kOk);
  }
  check(create(plan, kSdram - 16) == kRefused);
  check(create(plan, kSdram + kRegionBytes - 16) == kRefused);
  set_region(1, kSdram + kRegionBytes, kNormal[1]);
  check(create(plan, kSdram + kRegionBytes - 16) == Code::kOk);
  check(reg(kRnr) == 1);

  // The MPU can also mark ordinary RAM as Device memory. The runtime must notice that even if the
  // region covers only part of a plan or an arena.
  std::ranges::copy(digits_plan(), copy_of_plan);
  check(Plan::open(copy_of_plan, digits_kernels).error().code == Code::kOk);
  set_region(2, reinterpret_cast<std::uintptr_t>(copy_of_plan), kDevice[1]);
  check(Plan::open(copy_of_plan, digits_kernels).error().code == kRefused);
  set_region(2, 0x6001'0000, kDevice[0]);
  check(create(plan, 0x6000'0000) == Code::kOk);
  check(create(plan, 0x6000'FFF0) == kRefused);

#if __ARM_ARCH < 8
  set_region(3, kSdram, kNormal[0], 0b10);
  check(create(plan, kSdram) == Code::kOk);
  check(create(plan, kSdram + kRegionBytes / 8 - 16) == kRefused);
  check(create(plan, kSdram + kRegionBytes / 4) == Code::kOk);
  // Region 0 spans all 4 GiB and has the lowest priority. Its enabled subregions make 0x60000000 to
  // 0xDFFFFFFF Strongly-ordered.
  set_region(0, 0, kDevice[0], 0x87, 32);
  check(create(plan, 0x9000'0000) == kRefused);
  check(create(plan, 0x3000'0000) == Code::kOk);
  check(create(plan, kSdram) == Code::kOk);
  set_region(7, kSdram + 32, kDevice[0], 0, 5);
  check(create(plan, kSdram) == kRefused);
#endif
}

void test_trap(const Plan& plan) {
  const std::uint32_t usual = reg(kCcr);
  reg(kCcr) = usual | 8;
  platform::synchronize();
  const Code opened = Plan::open(digits_plan(), digits_kernels).error().code;
  const Code created = create(plan, reinterpret_cast<std::uintptr_t>(arena));
  reg(kCcr) = usual;
  platform::synchronize();
  check(opened == kRefused && created == kRefused);
}

// Unprivileged code would fault if it read the MPU's registers, so the runtime must skip its check.
// This test must come last, because the thread cannot regain its privilege.
void test_unprivileged(const Plan& plan) {
  asm volatile("mrs r0, control\n orr r0, #1\n msr control, r0\n isb" ::: "r0", "memory");
  check(create(plan, kSdram) == Code::kOk);
}

// Ends QEMU with semihosting's SYS_EXIT. The result is reported this way because an unprivileged
// thread may be unable to access the UART.
[[noreturn]] void end_emulation(bool has_passed) {
  const std::uint32_t reason = has_passed ? 0x20026 : 0x20023;
  asm volatile("movs r0, #0x18\n mov r1, %0\n bkpt 0xab" ::"r"(reason) : "r0", "r1");
  __builtin_unreachable();
}

}  // namespace

int main() {
  const Result<Plan> plan = Plan::open(digits_plan(), digits_kernels);
  check(static_cast<bool>(plan));
  clear_mpu();
  prepare_mpu();
  test_default_map(*plan);
  test_mpu(*plan);
  clear_mpu();
  test_trap(*plan);
  test_unprivileged(*plan);
  end_emulation(failures == 0);
}
