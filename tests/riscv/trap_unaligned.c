/* A QEMU plug-in that ends the emulator at the first unaligned load or store. Many RISC-V cores
 * trap those, but QEMU carries them out. Debian has no header for version 1 of the plug-in API. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef void OnAccess(unsigned cpu, uint32_t info, uint64_t address, void* data);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*call)(uint64_t id, void* block));
size_t qemu_plugin_tb_n_insns(const void* block);
void* qemu_plugin_tb_get_insn(const void* block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const void* instruction);
unsigned qemu_plugin_mem_size_shift(uint32_t info);
void qemu_plugin_register_vcpu_mem_cb(void* instruction, OnAccess* call, int flags, int directions,
                                      void* data);

static void check(unsigned cpu, uint32_t info, uint64_t address, void* code) {
  if (address % 8 == 0 || address % (1U << qemu_plugin_mem_size_shift(info)) == 0) return;
  printf("the instruction at %p accesses the unaligned address %#" PRIx64 "\n", code, address);
  fflush(stdout);
  _Exit(1);
}

static void watch(uint64_t id, void* block) {
  enum { kNoRegisters = 0, kLoadsAndStores = 3 };
  for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); ++i) {
    void* const instruction = qemu_plugin_tb_get_insn(block, i);
    qemu_plugin_register_vcpu_mem_cb(instruction, check, kNoRegisters, kLoadsAndStores,
                                     (void*)(uintptr_t)qemu_plugin_insn_vaddr(instruction));
  }
}

int qemu_plugin_version = 1;

int qemu_plugin_install(uint64_t id, const void* info, int count, char** arguments) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, watch);
  return 0;
}
