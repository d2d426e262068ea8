// Implements `Mapping::of_zeros` with `calloc`, which leaves a large block's pages untouched.
#include <ingot/mapping.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace ingot {
namespace {

constexpr std::size_t kPageBytes = 16384;

}  // namespace

// The address that `calloc` gave is kept just before the first page.
Mapping Mapping::of_zeros(std::size_t bytes) {
  Mapping mapping;
  auto* const block = static_cast<std::byte*>(std::calloc(bytes + kPageBytes, 1));
  if (block == nullptr) return mapping;
  std::byte* const page = block + kPageBytes - reinterpret_cast<std::uintptr_t>(block) % kPageBytes;
  std::memcpy(page - sizeof block, static_cast<const void*>(&block), sizeof block);
  mapping.bytes_ = {page, bytes};
  return mapping;
}

Mapping::~Mapping() {
  if (bytes_.data() == nullptr) return;
  void* block = nullptr;
  std::memcpy(static_cast<void*>(&block), bytes_.data() - sizeof block, sizeof block);
  std::free(block);
}

}  // namespace ingot
