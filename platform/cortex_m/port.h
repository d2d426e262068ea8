// All that a bare-metal board must give, beside its memory.ld. Each board's folder defines these.
#pragma once

#include <ingot/slot_store.h>

#include <cstddef>
#include <cstdint>

namespace ingot::platform::port {

inline constexpr std::uint32_t kBaud = 115'200;

// Sets up the clocks, the pins, the UART (8N1 at kBaud) and the cycle counter. It runs before
// `main`.
void start();

// Both wait.
void send(std::byte byte);
std::byte receive();

// Of the processor. The count neither wraps nor goes back.
std::uint64_t cycles();
std::uint32_t cycles_per_second();

// As in `Flash`.
std::size_t erase(const std::byte* address);
void program(const std::byte* address, const Flash::Block& block);
// A port may leave this out, and then gets `read_catching_faults` of core.h. Define it if the chip
// reports an unreadable word in a flag, or has one to clear afterwards.
bool try_read_flash(const std::byte* address, Flash::Block& block);

}  // namespace ingot::platform::port
