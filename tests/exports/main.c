// Runs the self-tests of two exports, and ends the emulator with status 0 if both pass. The
// emulator loads and clears the RAM, so there is no other start-up code.
#include "digits/digits.h"
#include "wine/wine.h"

static void leave(bool has_passed) {
  register unsigned call __asm__("r0") = 0x18;                        // SYS_EXIT
  register unsigned reason __asm__("r1") = has_passed ? 0x20026 : 0;  // ADP_Stopped_ApplicationExit
  __asm__ volatile("bkpt 0xAB" : : "r"(call), "r"(reason) : "memory");
}

__attribute__((noinline)) static bool both_pass(void) {
  return digits_self_test().code == INGOT_OK && wine_self_test().code == INGOT_OK;
}

__attribute__((used)) void start(void) __asm__("reset");
void start(void) {
#ifdef __ARM_FP
  *(volatile unsigned*)0xE000ED88 = 0xFU << 20;  // Switches the FPU on.
  __asm__ volatile("dsb; isb" : : : "memory");
#endif
  leave(both_pass());
}
