// A QEMU plug-in that prints how many instructions the guest executed. Debian ships no header for
// QEMU plug-ins, so this file declares the parts that it needs of version 1 of the plug-in API.
#include <cstddef>
#include <cstdint>
#include <cstdio>

extern "C" {
struct Block;
void qemu_plugin_register_vcpu_tb_trans_cb(std::uint64_t id, void (*call)(std::uint64_t, Block*));
void qemu_plugin_register_vcpu_tb_exec_inline(Block* block, int operation, void* total,
                                              std::uint64_t amount);
std::size_t qemu_plugin_tb_n_insns(const Block* block);
void qemu_plugin_register_atexit_cb(std::uint64_t id, void (*call)(std::uint64_t, void*),
                                    void* data);

int qemu_plugin_version = 1;

int qemu_plugin_install(std::uint64_t id, const void* /*info*/, int /*count*/,
                        char** /*arguments*/) {
  static unsigned long long total = 0;
  qemu_plugin_register_vcpu_tb_trans_cb(id, [](std::uint64_t /*id*/, Block* block) {
    constexpr int kAdd = 0;
    qemu_plugin_register_vcpu_tb_exec_inline(block, kAdd, &total, qemu_plugin_tb_n_insns(block));
  });
  qemu_plugin_register_atexit_cb(
      id, [](std::uint64_t /*id*/, void* /*data*/) { std::fprintf(stderr, "%llu\n", total); },
      nullptr);
  return 0;
}
}
