// The C API for element types, instruction sets, arenas, threads and CRC-32.
#include <ingot/crc32.h>

#include "runtime/c/bridge.h"

namespace ingot::c {
namespace {

static_assert(INGOT_OLD_COUNTER == static_cast<int>(Code::kOldCounter) &&
              INGOT_FLOAT64 + 1 == kTypeCount && INGOT_ISA_RISCV == kIsas.size() &&
              INGOT_ALIGNMENT == kAlignment);

class OwnThreads final : public Threads {
 public:
  OwnThreads(std::uint32_t count, ingot_share_out* share_out, void* context)
      : count_(count), share_out_(share_out), context_(context) {}

  std::uint32_t count() const override { return count_; }
  void run(std::uint32_t shares, Work work, void* context) override {
    share_out_(context_, shares, work, context);
  }

 private:
  std::uint32_t count_;
  ingot_share_out* share_out_;
  void* context_;
};

}  // namespace
}  // namespace ingot::c

using namespace ingot;
using namespace ingot::c;

INGOT_SYMBOL size_t ingot_type_bytes(uint32_t type) {
  return type < kTypeCount ? element_bytes(from_c<Type>(type)) : 0;
}
INGOT_SYMBOL const char* ingot_type_name(uint32_t type) {
  return type < kTypeCount ? to_c(to_string(from_c<Type>(type))) : "";
}

INGOT_SYMBOL bool ingot_isa_is_available(uint32_t isa) {
  return isa == INGOT_ISA_BEST || is_available(from_c<Isa>(isa - 1));
}

INGOT_SYMBOL const char* ingot_isa_name(uint32_t isa) {
  return isa > kIsas.size() ? ""
                            : to_c(to_string(isa == INGOT_ISA_BEST ? best_isa() : kIsas[isa - 1]));
}

INGOT_SYMBOL void ingot_arena_init(ingot_arena* arena, void* memory, size_t size) {
  construct<Arena>(arena, bytes(memory, size));
}

INGOT_SYMBOL ingot_status ingot_arena_allocate(ingot_arena* arena, size_t size, size_t alignment,
                                               void** block) {
  const auto taken = as<Arena>(arena).allocate(size, alignment);
  *block = taken ? taken->data() : nullptr;
  return to_c(taken.error());
}

INGOT_SYMBOL size_t ingot_arena_used_bytes(const ingot_arena* arena) {
  return as<Arena>(arena).used_bytes();
}
INGOT_SYMBOL void ingot_arena_rewind(ingot_arena* arena, size_t mark) {
  as<Arena>(arena).rewind(Arena::Mark{mark});
}
INGOT_SYMBOL size_t ingot_arena_capacity_bytes(const ingot_arena* arena) {
  return as<Arena>(arena).capacity_bytes();
}
INGOT_SYMBOL size_t ingot_arena_high_water_bytes(const ingot_arena* arena) {
  return as<Arena>(arena).high_water_bytes();
}

INGOT_SYMBOL ingot_threads* ingot_own_threads_init(ingot_own_threads* storage, uint32_t count,
                                                   ingot_share_out* run, void* context) {
  return reinterpret_cast<ingot_threads*>(
      static_cast<Threads*>(construct<OwnThreads>(storage, count, run, context)));
}

INGOT_SYMBOL uint32_t ingot_crc32(const void* data, size_t size, uint32_t previous) {
  return crc32(bytes(data, size), previous);
}
