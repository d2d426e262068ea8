// The Cortex-M vector table, the start-up code that runs before `main`, and the fault handler. A
// fault restarts the board, unless it was raised by a guarded read of a plan slot.
#include <algorithm>

#include "platform/bare_metal/board.h"
#include "platform/cortex_m/caches.h"
#include "platform/cortex_m/core.h"
#include "platform/cortex_m/port.h"

using Handler = void (*)();

extern "C" {
// sections.ld defines these symbols.
extern std::uint32_t ingot_data_begin[], ingot_data_end[], ingot_data_image[];
extern std::uint32_t ingot_zeros_begin[], ingot_zeros_end[], ingot_stack_end[];
extern const Handler ingot_constructors_begin[], ingot_constructors_end[];
extern const std::byte ingot_slot0_begin[], ingot_slot1_begin[], ingot_slot1_end[];

// An alias for `main`, because C++ forbids calling `main` directly.
int application() asm("main");
[[noreturn]] void ingot_reset();
// This replaces the C++ library's definition, which would pull the heap allocator into the link.
[[noreturn]] void __cxa_pure_virtual() { __builtin_trap(); }
}

namespace ingot::platform {
namespace {

// Flags that the firmware passes to itself across a restart. They are stored in the low byte of
// `restart_mark`, a variable that the start-up code does not initialise.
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

// The first seven words that the core pushes onto the stack when it takes an exception.
struct ExceptionFrame {
  std::array<std::uint32_t, 6> registers;
  std::uint32_t return_address;
};

// While this pointer is not null, every fault is passed to the function that it points to. Using a
// pointer means that firmware which never reads a plan slot does not link that function.
[[gnu::used]] void (*volatile fault_catcher)(ExceptionFrame&) asm("ingot_fault_catcher");

// The handler for every fault. It jumps to `fault_catcher` if that is set. Otherwise it resets the
// stack pointer, because a stack overflow may have caused the fault, and then reports the fault and
// restarts.
[[gnu::naked]] void on_fault() {
  asm("ldr r1, =ingot_fault_catcher\n ldr r1, [r1]\n cmp r1, #0\n beq 1f\n"
      "mov r0, sp\n bx r1\n"
      "1: ldr r0, =ingot_stack_end\n mov sp, r0\n bl ingot_report_and_reset\n .ltorg");
}

// The address of the flash block that `read_catching_faults` is reading, and the number of
// exceptions that the read has raised so far.
const std::byte* volatile block_in_reading;
volatile std::uint32_t read_faults;

// Loads the word at `address`. This is in assembly because `catch_read_fault` relies on the load
// being the function's first instruction, and being two bytes long.
[[gnu::naked, gnu::noinline]] std::uint32_t load_word(const std::byte* /*address*/) {
  asm("ldr r0, [r0]\n bx lr");
}

Finding unreadable_slot_at(const std::byte* address) {
  const auto number = [](const std::byte* at) { return reinterpret_cast<std::uintptr_t>(at); };
  const bool is_second =
      number(address) >= number(ingot_slot1_begin) && number(address) < number(ingot_slot1_end);
  return is_second ? kSlot1Unreadable : kSlot0Unreadable;
}

// Counts an exception raised by a read of flash. A precise fault would return to the faulting load
// and repeat it, so the return address is advanced past the load. An NMI that interrupted any other
// instruction returns normally.
void catch_read_fault(ExceptionFrame& frame) {
  // Each word of the block can raise one fault and one NMI. A higher count means that an NMI is
  // firing endlessly, and only a restart can stop it.
  constexpr std::uint32_t kMostFaults = 2 * sizeof(Flash::Block) / sizeof(std::uint32_t);
  read_faults = read_faults + 1;
  if (read_faults > kMostFaults) restart(unreadable_slot_at(block_in_reading));
  constexpr std::uintptr_t kThumbBit = 1;
  if (frame.return_address == (reinterpret_cast<std::uintptr_t>(load_word) & ~kThumbBit))
    frame.return_address += 2;
}

// The vector table. It holds only the core's exceptions, because no handler for a peripheral
// interrupt ever runs.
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
  synchronize();  // Lets any pending NMI be taken while the catcher is still set.
  fault_catcher = nullptr;
  block = std::bit_cast<Flash::Block>(words);
  return read_faults == 0;
}

// Erasing a slot's first sector removes its commit record. After that, the store reads only the
// parts of the slot that it has programmed again, so the slot is safe to read.
void forget_read_faults(const std::byte* erased) {
  if (erased == ingot_slot0_begin || erased == ingot_slot1_begin)
    findings &= static_cast<std::uint8_t>(~unreadable_slot_at(erased));
}

}  // namespace ingot::platform

void ingot_reset() {
  using namespace ingot::platform;
  // Point VTOR at this firmware's vector table, because a boot loader may have left its own table
  // active. A core without VTOR, such as the Cortex-M0, ignores the write.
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
