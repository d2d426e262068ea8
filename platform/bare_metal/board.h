// Implements the board interfaces for a microcontroller, using the functions of the board's
// port (see port.h) and the memory regions in its memory.ld.
#pragma once

#include <ingot/slot_store.h>

#include "platform/board.h"
#include "platform/stream.h"

namespace ingot::platform {

// Writes text to the board's UART.
class Console final : public TextSink {
 public:
  void write(std::string_view text) override;
};

class Uart final : public Stream {
 public:
  void put(std::byte byte) override;
  std::optional<std::byte> get() override;
};

class BareMetalBoard final : Clock, Flash, Memory, Stack {
 public:
  explicit BareMetalBoard(const PublicKey* key = nullptr);

  Board parts() { return {.clock = *this, .store = store_, .memory = *this, .stack = this}; }

 private:
  std::uint64_t now() override;
  std::uint32_t ticks_per_second() const override;
  bool counts_cycles() const override { return true; }

  std::size_t erase(const std::byte* address) override;
  void program(const std::byte* address, const Block& block) override;
  bool try_read(const std::byte* address, Block& block) override;

  // Returns the size of all the RAM that the firmware's stack and static data do not use.
  std::size_t capacity_bytes() const override;
  std::span<std::byte> claim(std::size_t bytes) override;

  std::size_t size_bytes() const override;
  std::size_t mark() override;
  std::size_t high_water_bytes() const override;

  SlotStore store_;
};

// Returns true if the last reset was caused by a processor fault.
bool restarted_after_fault();

}  // namespace ingot::platform
