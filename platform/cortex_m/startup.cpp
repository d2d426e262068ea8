// From reset to `main`, and what follows a fault: a restart, unless it came from reading a slot.
#include <algorithm>

#include "platform/cortex_m/board.h"
#include "platform/cortex_m/caches.h"
#include "platform/cortex_m/core.h"
#include "platform/cortex_m/port.h"

using Handler = void (*)();

extern "C" {
// From sections.ld.
extern std::uint32_t ingot_data_begin[], ingot_data_end[], ingot_data_image[];
extern std::uint32_t ingot_zeros_begin[], ingot_zeros_end[], ingot_stack_end[];
extern const Handler ingot_constructors_begin[], ingot_constructors_end[];
extern const std::byte ingot_slot0_begin[], ingot_slot1_begin[], ingot_slot1_end[];

// C++ forbids calling `main` by its name.
int application() asm("main");
[[noreturn]] void ingot_reset();
// The C++ library's own would bring in a heap.
[[noreturn]] void __cxa_pure_virtual() { __builtin_trap(); }
}

namespace ingot::platform {
namespace {

// What a run of the firmware tells the next across a restart. It travels in the low byte of a mark.
enum Finding : std::uint8_t { kFaulted = 1, kSlot0Unreadable = 2, kSlot1Unreadable = 4 };
constexpr std::uint32_t kRestartMark = 0xFA17'ED00;
[[gnu::section(".noinit")]] volatile std::uint32_t restart_mark;
std::uint8_t findings = 0;

void set_restart_mark(std::uint32_t mark) {
  restart_mark = mark;
  caches::flush(&restart_mark, sizeof restart_mark);
}

[[noreturn]] void restart(Finding finding) {
  set_restart_mark(kRestartMark | findings | finding);
  constexpr std::uintptr_t kResetControl = 0xE000'ED0C;
  synchronize();
  reg(kResetControl) = 0x05FA'0004;
  while (true) synchronize();
}

[[noreturn, gnu::used]] void report_and_reset() asm("ingot_report_and_reset");
void report_and_reset() {
  Console console;
  console << "\nBail out! The processor faulted, and restarts.\n";
  restart(kFaulted);
}

// What the core pushes when it takes an exception.
struct ExceptionFrame {
  std::array<std::uint32_t, 6> registers;
  std::uint32_t return_address;
};

// While this is set, it handles every fault. It is a pointer so that firmware which never reads a
// slot links none of that code.
[[gnu::used]] void (*volatile fault_catcher)(ExceptionFrame&) asm("ingot_fault_catcher");

// With no catcher the stack may be what failed, so it starts afresh.
[[gnu::naked]] void on_fault() {
  asm("ldr r1, =ingot_fault_catcher\n ldr r1, [r1]\n cmp r1, #0\n beq 1f\n"
      "mov r0, sp\n bx r1\n"
      "1: ldr r0, =ingot_stack_end\n mov sp, r0\n bl ingot_report_and_reset\n .ltorg");
}

// The block that is being read, and how many exceptions that has raised.
const std::byte* volatile block_in_reading;
volatile std::uint32_t read_faults;

// The load is the function's first instruction, and is two bytes long.
[[gnu::naked, gnu::noinline]] std::uint32_t load_word(const std::byte* /*address*/) {
  asm("ldr r0, [r0]\n bx lr");
}

Finding unreadable_slot_at(const std::byte* address) {
  const auto number = [](const std::byte* at) { return reinterpret_cast<std::uintptr_t>(at); };
  const bool is_second =
      number(address) >= number(ingot_slot1_begin) && number(address) < number(ingot_slot1_end);
  return is_second ? kSlot1Unreadable : kSlot0Unreadable;
}

// A precise fault would return to the load, and so skips it. An NMI returns to where it came in.
void catch_read_fault(ExceptionFrame& frame) {
  // Each word may raise both a fault and an NMI. Any more are one NMI that does not end.
  constexpr std::uint32_t kMostFaults = 2 * sizeof(Flash::Block) / sizeof(std::uint32_t);
  read_faults = read_faults + 1;
  if (read_faults > kMostFaults) restart(unreadable_slot_at(block_in_reading));
  constexpr std::uintptr_t kThumbBit = 1;
  if (frame.return_address == (reinterpret_cast<std::uintptr_t>(load_word) & ~kThumbBit))
    frame.return_address += 2;
}

// No peripheral's interrupt is ever taken, so the table ends with the core's own.
struct Vectors {
  const void* stack;
  Handler reset;
  std::array<Handler, 13> faults;
  Handler systick;
};

[[gnu::section(".vectors"), gnu::used]] constexpr Vectors kVectors = [] {
  Vectors vectors{ingot_stack_end, ingot_reset, {}, on_systick};
  vectors.faults.fill(on_fault);
  return vectors;
}();

}  // namespace

bool restarted_after_fault() { return (findings & kFaulted) != 0; }

bool read_catching_faults(const std::byte* address, Flash::Block& block) {
  if ((findings & unreadable_slot_at(address)) != 0) return false;
  block_in_reading = address;
  read_faults = 0;
  fault_catcher = catch_read_fault;
  std::array<std::uint32_t, sizeof block / sizeof(std::uint32_t)> words{};
  for (std::size_t i = 0; i < words.size(); ++i)
    words[i] = load_word(address + i * sizeof(std::uint32_t));
  synchronize();  // Lets in an NMI that is under way.
  fault_catcher = nullptr;
  block = std::bit_cast<Flash::Block>(words);
  return read_faults == 0;
}

// With its record erased, a slot is read only where it has since been programmed.
void forget_read_faults(const std::byte* erased) {
  if (erased == ingot_slot0_begin || erased == ingot_slot1_begin)
    findings &= static_cast<std::uint8_t>(~unreadable_slot_at(erased));
}

}  // namespace ingot::platform

void ingot_reset() {
  using namespace ingot::platform;
  // A boot loader may have left its own table in force. A core without this register, such as the
  // Cortex-M0, ignores the write.
  constexpr std::uintptr_t kVectorTable = 0xE000'ED08;
  reg(kVectorTable) = reinterpret_cast<std::uintptr_t>(&kVectors);
  synchronize();
#if defined(__ARM_FP)
  constexpr std::uintptr_t kCoprocessorAccess = 0xE000'ED88;
  reg(kCoprocessorAccess) = reg(kCoprocessorAccess) | 0xFU << 20;
  synchronize();
#endif
  std::copy(ingot_data_image, ingot_data_image + (ingot_data_end - ingot_data_begin),
            ingot_data_begin);
  std::fill(ingot_zeros_begin, ingot_zeros_end, 0);
  if (const std::uint32_t mark = restart_mark; mark >> 8 == kRestartMark >> 8)
    findings = static_cast<std::uint8_t>(mark);
  port::start();
  caches::start();
  set_restart_mark(0);
  std::for_each(ingot_constructors_begin, ingot_constructors_end,
                [](Handler construct) { construct(); });
  application();
  while (true) asm volatile("wfi");
}
