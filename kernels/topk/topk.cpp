// The top-k kernels, which find the positions of the k largest or smallest values in each line.
#include <algorithm>
#include <bit>
#include <numeric>

#include "kernels/entry/entry.h"
#include "kernels/math/key.h"
#include "kernels/topk/topk_generated.h"

namespace ingot::kernels::topk {
namespace {

template <typename T>
auto rank_of(T value) {
  const auto key = key_of(value);
  if constexpr (std::is_floating_point_v<T>) {
    if (key > kInfinityKey || key < -kInfinityKey) return kInfinityKey + 1;
  }
  return key;
}

template <typename T>
struct TopK {
  static Count work_per_line(const fb::TopK& p) {
    return Count(p.count()) * static_cast<std::uint32_t>(std::bit_width(p.k()));
  }
  static Tiling tiling(const fb::TopK& p) { return Tiling::by_work(p.lines(), work_per_line(p)); }

  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::TopK>(params);
    if (p == nullptr) return false;
    footprint.inputs[0] = Extent::of<T>(Count(p->lines()) * p->count());
    footprint.output = Extent::of<std::int64_t>(Count(p->lines()) * p->k());
    footprint.work = work_per_line(*p) * p->lines();
    return p->k() <= p->count();
  }

  static std::uint32_t count_tiles(const Call& call) {
    return tiling(params_of<fb::TopK>(call)).tiles();
  }

  // Fills `best` with the positions of the best `values`, best first. During the search, `best`
  // itself is a heap of the best positions so far with the worst on top, so no scratch is needed.
  static void select(std::span<const T> values, bool takes_largest, std::span<std::int64_t> best) {
    const auto comes_before = [&](std::int64_t a, std::int64_t b) {
      const auto x = rank_of(values[static_cast<std::size_t>(a)]);
      const auto y = rank_of(values[static_cast<std::size_t>(b)]);
      return x != y ? (x > y) == takes_largest : a < b;
    };
    std::iota(best.begin(), best.end(), 0);
    std::make_heap(best.begin(), best.end(), comes_before);
    for (std::int64_t i = std::ssize(best); i < std::ssize(values); ++i) {
      if (!comes_before(i, best.front())) continue;
      std::pop_heap(best.begin(), best.end(), comes_before);
      best.back() = i;
      std::push_heap(best.begin(), best.end(), comes_before);
    }
    std::sort_heap(best.begin(), best.end(), comes_before);
  }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::TopK>(call);
    const Range lines = tiling(p).items_of(tiles);
    for (std::size_t line = lines.begin; line < lines.end; ++line) {
      select({call.in<T>(0) + line * p.count(), p.count()}, p.takes_largest(),
             {call.out<std::int64_t>() + line * p.k(), p.k()});
    }
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels::topk

#include "kernels/topk/entries.def"
