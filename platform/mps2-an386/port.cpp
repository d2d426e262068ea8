// The port for Arm's MPS2 board with the Cortex-M4 image of application note 386. The console is
// UART 0.
#include "platform/cortex_m/mps.h"

namespace ingot::platform::port {
namespace {

constexpr mps::CmsdkUart kUart{0x4000'4000, 0};
constexpr std::uint32_t kPeripheralHz = 25'000'000;

}  // namespace

void start() {
  kUart.start(kPeripheralHz);
  start_systick();
}

void send(std::byte byte) { kUart.send(byte); }
std::byte receive() { return kUart.receive(); }

std::uint64_t cycles() { return systick_cycles(); }
std::uint32_t cycles_per_second() { return 25'000'000; }

std::size_t erase(const std::byte* address) { return mps::erase(address); }
void program(const std::byte* address, const Flash::Block& block) { mps::program(address, block); }

}  // namespace ingot::platform::port
