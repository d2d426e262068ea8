// A QEMU plug-in that counts the guest's loads and stores in ranges of addresses. Its arguments are
// `switch=ADDRESS` and any number of `range=BEGIN-END`, in hexadecimal. It counts between the first
// and the second load from the switch, and then prints a count for each range.
//
// Debian ships no header for QEMU plug-ins, so this file declares the parts that it needs of
// version 1 of the plug-in API.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string_view>
#include <vector>

extern "C" {
struct Block;
struct Instruction;
void qemu_plugin_register_vcpu_tb_trans_cb(std::uint64_t id, void (*call)(std::uint64_t, Block*));
std::size_t qemu_plugin_tb_n_insns(const Block* block);
Instruction* qemu_plugin_tb_get_insn(const Block* block, std::size_t index);
bool qemu_plugin_mem_is_store(std::uint32_t info);
void qemu_plugin_register_vcpu_mem_cb(Instruction* instruction,
                                      void (*call)(unsigned, std::uint32_t, std::uint64_t, void*),
                                      int flags, int directions, void* data);
}

namespace {

struct Counted {
  std::uint64_t begin;
  std::uint64_t end;
  unsigned long long accesses = 0;
};

std::vector<Counted> ranges;
std::uint64_t switch_address = 0;
int switches = 0;

void on_access(unsigned /*cpu*/, std::uint32_t info, std::uint64_t address, void* /*data*/) {
  if (address == switch_address && !qemu_plugin_mem_is_store(info) && ++switches == 2) {
    for (const Counted& range : ranges) std::printf("%llu ", range.accesses);
    std::fflush(stdout);
  }
  for (Counted& range : ranges)
    range.accesses += switches == 1 && range.begin <= address && address < range.end ? 1 : 0;
}

}  // namespace

extern "C" {
int qemu_plugin_version = 1;

int qemu_plugin_install(std::uint64_t id, const void* /*info*/, int count, char** arguments) {
  for (const std::string_view argument : std::span(arguments, static_cast<std::size_t>(count))) {
    char* rest = nullptr;
    const std::uint64_t first = std::strtoull(&argument[argument.find('=') + 1], &rest, 16);
    if (argument.starts_with("switch=")) {
      switch_address = first;
    } else {
      ranges.push_back({first, std::strtoull(rest + 1, nullptr, 16)});
    }
  }
  qemu_plugin_register_vcpu_tb_trans_cb(id, [](std::uint64_t /*id*/, Block* block) {
    constexpr int kNoRegisters = 0;
    constexpr int kLoadsAndStores = 3;
    for (std::size_t i = 0; i < qemu_plugin_tb_n_insns(block); ++i) {
      qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(block, i), on_access, kNoRegisters,
                                       kLoadsAndStores, nullptr);
    }
  });
  return 0;
}
}
