// The kernels of NonZero and of non-maximum suppression. Both work in their output, and so need no
// scratch.
#include <algorithm>
#include <bit>

#include "kernels/detect/detect_generated.h"
#include "kernels/entry/entry.h"
#include "kernels/math/float_math.h"

namespace ingot::kernels::detect {
namespace {

struct FindTrue {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::NonZero>(params);
    if (p == nullptr) return false;
    footprint.work = p->count();
    footprint.inputs[0] = Extent::of<std::uint8_t>(p->count());
    footprint.output = Extent::of<std::int32_t>(footprint.work + 1);
    return true;
  }

  static std::uint32_t count_tiles(const Call& /*call*/) { return 1; }

  static Status run(const Call& call, Range tiles) {
    if (tiles.size() == 0) return {};
    const std::uint32_t count = params_of<fb::NonZero>(call).count();
    auto* const positions = call.out<std::uint32_t>();
    std::uint32_t found = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      if (call.in<std::uint8_t>(0)[i] != 0) positions[found++] = i;
    }
    std::fill(positions + found, positions + count, 0);
    positions[count] = found;
    return {};
  }
};

struct Box {
  explicit Box(const float* corners)
      : top(std::min(corners[0], corners[2])),
        left(std::min(corners[1], corners[3])),
        bottom(std::max(corners[0], corners[2])),
        right(std::max(corners[1], corners[3])) {}

  float area() const { return (bottom - top) * (right - left); }

  float intersection_over_union(const Box& other) const {
    const float height = std::min(bottom, other.bottom) - std::max(top, other.top);
    const float width = std::min(right, other.right) - std::max(left, other.left);
    return height > 0 && width > 0 ? height * width / (area() + other.area() - height * width) : 0;
  }

  float top, left, bottom, right;
};

// The selection for one class. Both methods fill the start of `line` and return how many they
// chose.
struct Selector {
  const float* corners;
  const float* scores;
  float most_overlap;
  float least_score;
  std::int32_t boxes;
  std::size_t most;

  Box box(std::int32_t index) const { return Box(corners + 4 * static_cast<std::size_t>(index)); }

  // The candidates form a heap at the end of `line`. It shrinks at least as fast as the list of
  // selected boxes grows.
  std::size_t select(std::span<std::int32_t> line) const {
    const auto is_worse = [&](std::int32_t a, std::int32_t b) {
      return scores[a] < scores[b] || (scores[a] == scores[b] && a > b);
    };
    const auto top = line.rbegin();
    auto end = top;
    for (std::int32_t i = 0; i < boxes; ++i) {
      if (scores[i] > least_score) *end++ = i;
    }
    std::make_heap(top, end, is_worse);
    std::size_t count = 0;
    while (end != top && count < most) {
      std::pop_heap(top, end--, is_worse);
      const std::int32_t best = *end;
      const auto hides_it = [&, candidate = box(best)](std::int32_t chosen) {
        return candidate.intersection_over_union(box(chosen)) > most_overlap;
      };
      if (std::ranges::none_of(line.first(count), hides_it)) line[count++] = best;
    }
    return count;
  }

  // There is no memory for the lowered scores, so each round computes those that could still win.
  std::size_t select_softly(std::span<std::int32_t> line, float sigma) const {
    const float scale = sigma > 0 ? -0.5F / sigma : 0;
    for (std::size_t count = 0; count < most; ++count) {
      float best = least_score;
      line[count] = -1;
      for (std::int32_t i = 0; i < boxes; ++i) {
        float score = scores[i];
        for (std::size_t j = count; j-- > 0 && score > best;) {
          const float overlap = box(i).intersection_over_union(box(line[j]));
          const bool is_dropped = line[j] == i || overlap > most_overlap;
          score = is_dropped ? best : score * simd::exponential(scale * overlap * overlap);
        }
        if (!(score > best)) continue;
        best = score;
        line[count] = i;
      }
      if (line[count] < 0) return count;
    }
    return most;
  }
};

struct Suppress {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Suppression>(params);
    if (p == nullptr) return false;
    const Count scores = Count(p->classes()) * p->boxes();
    footprint.inputs[0] = Extent::of<float>(Count(p->boxes()) * 4);
    footprint.inputs[1] = Extent::of<float>(scores);
    footprint.inputs[2] = Extent::of<float>(3);
    footprint.inputs[3] = Extent::of<std::int32_t>(2);
    footprint.output = Extent::of<std::int32_t>(scores);
    const Count comparisons = Count(p->most()) * (p->is_soft() ? p->most() : 1);
    footprint.work =
        scores * (comparisons + static_cast<std::uint32_t>(std::bit_width(p->boxes())));
    return p->most() <= p->boxes();
  }

  static std::uint32_t count_tiles(const Call& call) {
    return params_of<fb::Suppression>(call).classes();
  }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Suppression>(call);
    const auto limit = [&](std::size_t index, std::uint32_t most) {
      return std::clamp<std::int32_t>(call.in<std::int32_t>(3)[index], 0,
                                      static_cast<std::int32_t>(most));
    };
    const auto* const thresholds = call.in<float>(2);
    for (std::size_t tile = tiles.begin; tile < tiles.end; ++tile) {
      const Selector selector{.corners = call.in<float>(0),
                              .scores = call.in<float>(1) + tile * p.boxes(),
                              .most_overlap = thresholds[0],
                              .least_score = thresholds[1],
                              .boxes = limit(0, p.boxes()),
                              .most = static_cast<std::size_t>(limit(1, p.most()))};
      const std::span line(call.out<std::int32_t>() + tile * p.boxes(), p.boxes());
      const std::size_t count =
          p.is_soft() ? selector.select_softly(line, thresholds[2]) : selector.select(line);
      std::ranges::fill(line.subspan(count), -1);
    }
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels::detect

#include "kernels/detect/entries.def"
