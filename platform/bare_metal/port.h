// The functions that a port to a bare-metal board must define. Each board's folder has a port.cpp
// that defines them, and a memory.ld that gives the memory map.
#pragma once

#include <ingot/slot_store.h>

#include <cstddef>
#include <cstdint>

namespace ingot::platform::port {

inline constexpr std::uint32_t kBaud = 115'200;

// Sets up the clocks, the pins, the UART (8N1 at kBaud) and the cycle counter. The start-up code
// calls this before `main`.
void start();

// Send or receive one byte on the UART. Both functions block.
void send(std::byte byte);
std::byte receive();

// Returns the number of processor cycles so far. The count never wraps or decreases.
std::uint64_t cycles();
std::uint32_t cycles_per_second();

// Erase a sector and program a block of flash, as specified by `Flash::erase` and `Flash::program`.
std::size_t erase(const std::byte* address);
void program(const std::byte* address, const Flash::Block& block);
// Reads a block of flash, or returns false if it is unreadable. This function is optional, and
// defaults to `read_catching_faults` from core.h. Define it if the chip reports an unreadable word
// through a status flag, or has a flag that must be cleared after such a read.
bool try_read_flash(const std::byte* address, Flash::Block& block);

}  // namespace ingot::platform::port
