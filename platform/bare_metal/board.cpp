// Implements the console, clock, flash, RAM and stack measurement of a bare-metal board.
#include "platform/bare_metal/board.h"

#include <algorithm>

#include "platform/bare_metal/port.h"

#if defined(__riscv)
#include "platform/riscv/core.h"
#else
#include "platform/cortex_m/caches.h"
#endif

extern "C" {
// sections.ld defines these symbols. `ingot flash` also reads the slot and memory symbols from the
// firmware's ELF file.
extern const std::byte ingot_slot0_begin[], ingot_slot0_end[], ingot_slot1_begin[],
    ingot_slot1_end[];
extern std::byte ingot_memory_begin[], ingot_memory_end[];
extern volatile std::uint32_t ingot_stack_begin[], ingot_stack_end[];
}

namespace ingot::platform {
namespace {

constexpr std::uint32_t kUnusedStack = 0x57AC'C0DE;

std::size_t bytes_between(const volatile void* begin, const volatile void* end) {
  return reinterpret_cast<std::uintptr_t>(end) - reinterpret_cast<std::uintptr_t>(begin);
}

}  // namespace

void Console::write(std::string_view text) {
  for (const char character : text) {
    if (character == '\n') port::send(std::byte{'\r'});
    port::send(static_cast<std::byte>(character));
  }
}

void Uart::put(std::byte byte) { port::send(byte); }
std::optional<std::byte> Uart::get() { return port::receive(); }

BareMetalBoard::BareMetalBoard(const PublicKey* key)
    : store_(*this, {ingot_slot0_begin, bytes_between(ingot_slot0_begin, ingot_slot0_end)},
             {ingot_slot1_begin, bytes_between(ingot_slot1_begin, ingot_slot1_end)}, key) {}

std::uint64_t BareMetalBoard::now() { return port::cycles(); }
std::uint32_t BareMetalBoard::ticks_per_second() const { return port::cycles_per_second(); }

std::size_t BareMetalBoard::erase(const std::byte* address) {
  const std::size_t bytes = port::erase(address);
  caches::flush(address, bytes);
  if (bytes != 0) forget_read_faults(address);
  return bytes;
}

void BareMetalBoard::program(const std::byte* address, const Block& block) {
  port::program(address, block);
  caches::flush(address, block.size());
}

bool BareMetalBoard::try_read(const std::byte* address, Block& block) {
  return port::try_read_flash(address, block);
}

[[gnu::weak]] bool port::try_read_flash(const std::byte* address, Flash::Block& block) {
  return read_catching_faults(address, block);
}

std::size_t BareMetalBoard::capacity_bytes() const {
  return bytes_between(ingot_memory_begin, ingot_memory_end);
}
std::span<std::byte> BareMetalBoard::claim(std::size_t bytes) {
  return {ingot_memory_begin, std::min(bytes, capacity_bytes())};
}

std::size_t BareMetalBoard::size_bytes() const {
  return bytes_between(ingot_stack_begin, ingot_stack_end);
}

std::size_t BareMetalBoard::mark() {
  const volatile std::uint32_t* in_use = nullptr;
#if defined(__riscv)
  asm volatile("mv %0, sp" : "=r"(in_use));
#else
  asm volatile("mov %0, sp" : "=r"(in_use));
#endif
  for (volatile std::uint32_t* word = ingot_stack_begin; word < in_use; ++word)
    *word = kUnusedStack;
  return bytes_between(__builtin_dwarf_cfa(), ingot_stack_end);
}

std::size_t BareMetalBoard::high_water_bytes() const {
  const volatile std::uint32_t* word = ingot_stack_begin;
  while (*word == kUnusedStack) ++word;
  return bytes_between(word, ingot_stack_end);
}

}  // namespace ingot::platform
