// Accelerates CRC-32 with carry-less multiplication on x86-64, and with the CRC instructions on
// AArch64.
#include "base/crc32_instructions.h"

#include <array>
#include <cstring>

#include "base/x86_features.h"

#if defined(__x86_64__)
#include <wmmintrin.h>

namespace ingot {
namespace {

constexpr std::uint32_t times_x(std::uint32_t remainder) {
  return (remainder >> 1) ^ ((remainder & 1) * 0xEDB8'8320);
}

// Returns x^`power` modulo the CRC polynomial. The result is shifted left by one bit, so that a
// carry-less product with it is aligned with the bit-reversed data.
constexpr std::int64_t factor(std::size_t power) {
  std::uint32_t remainder = 0x8000'0000;
  for (; power > 0; --power) remainder = times_x(remainder);
  return std::int64_t{remainder} << 1;
}

// Folds `block` into `next`, the block that starts `kBytes` later in the data. The result, in the
// position of `next`, contributes the same CRC remainder as the two blocks did together.
template <std::size_t kBytes>
[[gnu::target("pclmul")]] __m128i fold(__m128i block, __m128i next) {
  constexpr std::int64_t kFirst = factor(8 * kBytes + 32);
  constexpr std::int64_t kSecond = factor(8 * kBytes - 32);
  const __m128i factors = _mm_set_epi64x(kSecond, kFirst);
  return _mm_clmulepi64_si128(block, factors, 0x00) ^ _mm_clmulepi64_si128(block, factors, 0x11) ^
         next;
}

constexpr std::size_t kBlocks = 8;
constexpr std::size_t kRoundBytes = kBlocks * sizeof(__m128i);

[[gnu::target("pclmul")]] std::uint32_t fold_all(std::uint32_t remainder,
                                                 std::span<const std::byte> bytes) {
  const auto* next = reinterpret_cast<const __m128i*>(bytes.data());
  __m128i blocks[kBlocks];
  for (__m128i& block : blocks) block = _mm_loadu_si128(next++);
  blocks[0] ^= _mm_cvtsi32_si128(static_cast<int>(remainder));
  for (std::size_t left = bytes.size() / kRoundBytes - 1; left > 0; --left) {
    // Prefetch one page ahead, because the hardware prefetcher stops at page boundaries.
    const auto ahead = reinterpret_cast<std::uintptr_t>(next) + 4096;
    // NOLINTBEGIN(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(ahead), 0, 2);
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + 64), 0, 2);
    // NOLINTEND(performance-no-int-to-ptr)
#pragma GCC unroll 8
    for (__m128i& block : blocks) block = fold<kRoundBytes>(block, _mm_loadu_si128(next++));
  }
  for (std::size_t i = 1; i < kBlocks; ++i)
    blocks[i] = fold<sizeof(__m128i)>(blocks[i - 1], blocks[i]);
  std::array<std::uint32_t, 4> words{};
  std::memcpy(words.data(), &blocks[kBlocks - 1], sizeof words);
  remainder = 0;
  for (const std::uint32_t word : words) {
    remainder ^= word;
    for (int bit = 0; bit < 32; ++bit) remainder = times_x(remainder);
  }
  return remainder;
}

}  // namespace

std::uint32_t crc32_by_instructions(std::uint32_t remainder, std::span<const std::byte>& bytes) {
  if (bytes.size() < 4 * kRoundBytes || !x86::has(x86::kPclmul)) return remainder;
  const std::span<const std::byte> whole = bytes.first(bytes.size() - bytes.size() % kRoundBytes);
  bytes = bytes.subspan(whole.size());
  return fold_all(remainder, whole);
}

}  // namespace ingot

#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

namespace ingot {

std::uint32_t crc32_by_instructions(std::uint32_t remainder, std::span<const std::byte>& bytes) {
  if ((getauxval(AT_HWCAP) & HWCAP_CRC32) == 0) return remainder;
#pragma GCC unroll 4
  for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    asm(".arch_extension crc\n\tcrc32x %w0, %w0, %1" : "+r"(remainder) : "r"(word));
  }
  return remainder;
}

}  // namespace ingot

#endif
