// The bucketize kernels, which find each value's bucket by a binary search of sorted boundaries.
#include "kernels/bucketize/bucketize_generated.h"
#include "kernels/bucketize/loops.h"
#include "kernels/entry/entry.h"

namespace ingot::kernels::bucketize {
namespace {

[[gnu::noinline]] bool measure_search(std::span<const std::byte> params, Footprint& footprint,
                                      std::uint8_t value_bytes, std::uint8_t bucket_bytes) {
  const auto* p = verified<fb::Bucketize>(params);
  if (p == nullptr) return false;
  footprint.inputs[0] = {p->count(), value_bytes};
  footprint.inputs[1] = {p->boundaries(), value_bytes};
  footprint.output = {p->count(), bucket_bytes};
  footprint.work = Count(p->count()) * static_cast<std::uint32_t>(std::bit_width(p->boundaries()));
  return p->ties() <= fb::Ties::MAX && p->nan_bucket() <= INT32_MAX;
}

template <typename Value, typename Bucket>
struct Bucketize {
  using Key = decltype(key_of(Value{}));
  static_assert(sizeof(Key) == sizeof(Value));

  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    return measure_search(params, footprint, sizeof(Value), sizeof(Bucket));
  }

  static Tiling tiling(const Call& call) { return {params_of<fb::Bucketize>(call).count(), 1024}; }
  static std::uint32_t count_tiles(const Call& call) { return tiling(call).tiles(); }

  static std::uint32_t bucket_of(Value value, const Search& search) {
    const Key key = key_of(value);
    if constexpr (std::is_floating_point_v<Value>) {
      if (key > kInfinityKey || key < -kInfinityKey) return search.nan_bucket;
    }
    const auto* keys = static_cast<const Key*>(search.keys);
    std::uint32_t low = 0;
    for (std::uint32_t high = search.key_count; low < high;) {
      const std::uint32_t middle = (low + high) / 2;
      if (keys[middle] < key || (keys[middle] == key && search.ties_go_up)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Bucketize>(call);
    const Range range = tiling(call).items_of(tiles);
    const Value* values = call.in<Value>(0) + range.begin;
    Bucket* buckets = call.out<Bucket>() + range.begin;
    const Search search{.value_type = type_of<Value>(),
                        .bucket_type = type_of<Bucket>(),
                        .values = values,
                        .buckets = buckets,
                        .count = range.size(),
                        .keys = call.inputs[1],
                        .key_count = p.boundaries(),
                        .ties_go_up = p.ties() == fb::Ties::Upper,
                        .nan_bucket = p.nan_bucket()};
    if (const Loops* loops = loops_for(call.isa)) {
      loops->search(search);
      return {};
    }
    for (std::uint32_t i = 0; i < search.count; ++i) {
      buckets[i] = static_cast<Bucket>(bucket_of(values[i], search));
    }
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels::bucketize

#include "kernels/bucketize/entries.def"
