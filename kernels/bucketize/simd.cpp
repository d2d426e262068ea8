// The SIMD inner loop of bucketize, which searches for several values' buckets at once.
#include "kernels/bucketize/loops.h"
#include "kernels/simd/begin.h"

namespace ingot::kernels::bucketize::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

// With at most this many boundaries, comparing a key with every boundary is faster than a binary
// search, whose loads are scattered.
constexpr std::uint32_t kMostToCount = 4 * kLanes;
// The number of vectors that are searched in lockstep, so that their load latencies overlap.
constexpr std::uint32_t kVectors = 4;

using Vectors = std::array<I32, kVectors>;

// Returns 1 in each lane where `key` belongs in a bucket above `boundary`, and 0 in the others.
template <bool kTiesGoUp>
I32 is_passed(I32 boundary, I32 key) {
  return kTiesGoUp ? I32(key < boundary) + 1 : I32(0) - (boundary < key);
}

template <bool kTiesGoUp>
Vectors find_buckets(const Vectors& keys, const std::int32_t* boundaries, std::uint32_t count) {
  Vectors buckets;
  buckets.fill(0);
  if (count <= kMostToCount) {
    for (std::uint32_t i = 0; i < count; ++i) {
      INGOT_UNROLL
      for (std::uint32_t v = 0; v < kVectors; ++v)
        buckets[v] = buckets[v] + is_passed<kTiesGoUp>(boundaries[i], keys[v]);
    }
    return buckets;
  }
  // A branchless binary search. Each lane's final bucket is always between its current value in
  // `buckets` and that value plus `count`, inclusive.
  while (count > 0) {
    const auto step = static_cast<std::int32_t>(count - count / 2);
    INGOT_UNROLL
    for (std::uint32_t v = 0; v < kVectors; ++v) {
      const I32 passed =
          is_passed<kTiesGoUp>(simd::INGOT_ISA::gather(boundaries + step - 1, buckets[v]), keys[v]);
      buckets[v] = buckets[v] + ((I32(0) - passed) & step);
    }
    count /= 2;
  }
  return buckets;
}

template <typename Bucket, bool kTiesGoUp>
void search_words(const Search& search) {
  const bool is_float = search.value_type == Type::kFloat32;
  const auto* values = static_cast<const std::int32_t*>(search.values);
  auto* output = static_cast<Bucket*>(search.buckets);
  for (std::uint32_t first = 0; first < search.count; first += kVectors * kLanes) {
    Vectors keys;
    Vectors is_nan;
    INGOT_UNROLL
    for (std::uint32_t v = 0; v < kVectors; ++v) {
      const std::uint32_t at = first + v * kLanes;
      const I32 bits = at < search.count ? load(values + at, search.count - at) : 0;
      const I32 sign = bits >> 31;
      keys[v] = is_float ? ((bits & INT32_MAX) ^ sign) - sign : bits;
      is_nan[v] = is_float ? I32(I32(kInfinityKey) < (bits & INT32_MAX)) : I32(0);
    }
    const Vectors buckets = find_buckets<kTiesGoUp>(
        keys, static_cast<const std::int32_t*>(search.keys), search.key_count);
    INGOT_UNROLL
    for (std::uint32_t v = 0; v < kVectors; ++v) {
      const std::uint32_t at = first + v * kLanes;
      if (at >= search.count) break;
      store(output + at,
            select(is_nan[v], static_cast<std::int32_t>(search.nan_bucket), buckets[v]),
            search.count - at);
    }
  }
}

// Searches for int64 values. SSE2 and ARMv7 cannot compare 64-bit lanes, so `kVectors` searches run
// in lockstep in scalar registers instead.
template <typename Bucket, bool kTiesGoUp>
void search_int64(const Search& search) {
  const auto* values = static_cast<const std::int64_t*>(search.values);
  const auto* boundaries = static_cast<const std::int64_t*>(search.keys);
  for (std::uint32_t first = 0; first < search.count; first += kVectors) {
    const std::uint32_t last = std::min(kVectors, search.count - first) - 1;
    std::array<std::uint32_t, kVectors> buckets{};
    for (std::uint32_t count = search.key_count; count > 0; count /= 2) {
      const std::uint32_t step = count - count / 2;
      INGOT_UNROLL
      for (std::uint32_t i = 0; i < kVectors; ++i) {
        const std::int64_t boundary = boundaries[buckets[i] + step - 1];
        const std::int64_t key = values[first + std::min(i, last)];
        buckets[i] += step * (kTiesGoUp ? boundary <= key : boundary < key);
      }
    }
    std::copy_n(buckets.begin(), last + 1, static_cast<Bucket*>(search.buckets) + first);
  }
}

template <typename Bucket>
void search_into(const Search& search) {
  if (search.value_type == Type::kInt64) {
    (search.ties_go_up ? search_int64<Bucket, true> : search_int64<Bucket, false>)(search);
  } else {
    (search.ties_go_up ? search_words<Bucket, true> : search_words<Bucket, false>)(search);
  }
}

void search_all(const Search& search) {
  (search.bucket_type == Type::kInt64 ? search_into<std::int64_t>
                                      : search_into<std::int32_t>)(search);
}

}  // namespace

constinit const Loops kLoops{search_all};

}  // namespace ingot::kernels::bucketize::INGOT_ISA

INGOT_SIMD_END
