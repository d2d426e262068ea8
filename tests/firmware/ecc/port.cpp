// A port for the MPS2 board that simulates ECC flash with one torn (half-written) block, which is
// unreadable until it is erased. The MPU produces the faults that the ECC hardware would. The test
// stores the block's address, and how the error is to be reported, in the boot loader's area.
#include <algorithm>

#include "platform/cortex_m/mps.h"

namespace ingot::platform::port {
namespace {

constexpr std::uintptr_t kTornAddress = 0x1000;
constexpr std::uintptr_t kReportKind = 0x1004;
enum Report : std::uint32_t { kFault, kOneNmi, kEndlessNmi, kFlag };

constexpr std::uintptr_t kInterruptState = 0xE000'ED04;
constexpr std::uintptr_t kVectorTable = 0xE000'ED08;
constexpr std::uintptr_t kHandlerControl = 0xE000'ED24;
constexpr std::uintptr_t kMpuControl = 0xE000'ED94;
constexpr std::uintptr_t kMpuBase = 0xE000'ED9C;
constexpr std::uintptr_t kMpuAttributes = 0xE000'EDA0;

constexpr mps::CmsdkUart kUart{0x4000'4000, 0};
alignas(256) std::array<std::uint32_t, 16> vectors;
std::uintptr_t torn = 0;

void stop_mpu() {
  reg(kMpuControl) = 0;
  synchronize();
}

// Handles the MPU's fault by turning the MPU off and raising an NMI. The faulting load then
// succeeds, as it does on a chip that reports ECC errors by an NMI.
void raise_nmi() {
  stop_mpu();
  do {
    reg(kInterruptState) = 1U << 31;
    synchronize();
  } while (reg(kReportKind) == kEndlessNmi);
}

void turn_mpu_faults_into_nmis() {
  constexpr std::size_t kMemManage = 4;
  for (std::size_t i = 0; i < vectors.size(); ++i) vectors[i] = reg(reg(kVectorTable) + 4 * i);
  vectors[kMemManage] = reinterpret_cast<std::uintptr_t>(raise_nmi);
  synchronize();
  reg(kVectorTable) = reinterpret_cast<std::uintptr_t>(vectors.data());
  reg(kHandlerControl) = 1U << 16;
}

}  // namespace

void start() {
  kUart.start(cycles_per_second());
  start_systick();
  torn = reg(kTornAddress);
  if (reg(kReportKind) == kFlag) return;
  if (reg(kReportKind) != kFault) turn_mpu_faults_into_nmis();
  constexpr std::uint32_t kForbid32Bytes = 0b1001;
  constexpr std::uint32_t kOnWithDefaultMap = 0b101;
  reg(kMpuBase) = torn;
  reg(kMpuAttributes) = kForbid32Bytes;
  reg(kMpuControl) = kOnWithDefaultMap;
  synchronize();
}

void send(std::byte byte) { kUart.send(byte); }
std::byte receive() { return kUart.receive(); }

std::uint64_t cycles() { return systick_cycles(); }
std::uint32_t cycles_per_second() { return 25'000'000; }

std::size_t erase(const std::byte* address) {
  if (reinterpret_cast<std::uintptr_t>(address) == torn) {
    torn = 0;
    stop_mpu();
  }
  return mps::erase(address);
}
void program(const std::byte* address, const Flash::Block& block) { mps::program(address, block); }

#ifdef READS_A_FLAG
bool try_read_flash(const std::byte* address, Flash::Block& block) {
  std::copy_n(address, block.size(), block.begin());
  return reinterpret_cast<std::uintptr_t>(address) != torn;
}
#endif

}  // namespace ingot::platform::port
