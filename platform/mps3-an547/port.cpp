// The port for Arm's MPS3 board with the Cortex-M55 image of application note 547. The console is
// UART 0.
#include "platform/cortex_m/caches.h"
#include "platform/cortex_m/mps.h"

namespace ingot::platform::port {
namespace {

constexpr mps::CmsdkUart kUart{0x4930'3000, 33};
constexpr std::uint32_t kPeripheralHz = 25'000'000;

}  // namespace

void start() {
  // Set CCR.LOB. Without it, the core runs low-overhead loops as ordinary loops.
  constexpr std::uintptr_t kConfiguration = 0xE000'ED14;
  reg(kConfiguration) = reg(kConfiguration) | 1U << 19;
  synchronize();
  caches::enable_data_cache();  // Plans are stored outside the tightly coupled memories.
  kUart.start(kPeripheralHz);
  start_systick();
}

void send(std::byte byte) { kUart.send(byte); }
std::byte receive() { return kUart.receive(); }

std::uint64_t cycles() { return systick_cycles(); }
std::uint32_t cycles_per_second() { return 32'000'000; }

std::size_t erase(const std::byte* address) { return mps::erase(address); }
void program(const std::byte* address, const Flash::Block& block) { mps::program(address, block); }

}  // namespace ingot::platform::port
