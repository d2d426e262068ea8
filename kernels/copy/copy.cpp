// The strided copy kernel, which implements transposes, slices, broadcasts and concatenations.
#include <cstring>
#include <memory>

#include "kernels/copy/copy_generated.h"
#include "kernels/copy/plane.h"
#include "kernels/entry/entry.h"
#include "kernels/layout/walk.h"
#include "kernels/mcu/bytes.h"
#include "kernels/simd/dispatch.h"

// This namespace is not inside `ingot::kernels`, as those of the other families are, because
// `ingot::kernels::copy` already names the family's only kernel.
namespace ingot::copy {
namespace {

template <std::size_t kBytes>
[[gnu::noinline]] void copy_elements(const Plane& shared) {
  constexpr auto kStep = static_cast<std::ptrdiff_t>(kBytes);
  const Plane p = shared;
  const auto count = static_cast<std::ptrdiff_t>(p.across.count);
  for (std::ptrdiff_t y = 0; y < static_cast<std::ptrdiff_t>(p.down.count); ++y) {
    const std::byte* from = std::assume_aligned<kBytes>(p.from + y * p.down.from);
    std::byte* to = std::assume_aligned<kBytes>(p.to + y * p.down.to);
    if (p.across.from == 0 && p.across.to == kStep) {
      std::array<std::byte, kBytes> element;  // The local copy lets the loop compile to a fill.
      std::memcpy(element.data(), from, kBytes);
      for (std::ptrdiff_t i = 0; i < count; ++i)
        std::memcpy(to + i * kStep, element.data(), kBytes);
      continue;
    }
#pragma GCC unroll 4
    for (std::ptrdiff_t i = 0; i < count; ++i)
      std::memcpy(to + i * p.across.to, from + i * p.across.from, kBytes);
  }
}

// Copies a plane whose rows are not contiguous, with the inner loop along its longer side.
void copy_strided(Plane p, std::size_t bytes) {
  if (p.down.count > p.across.count && p.across.from != 0) std::swap(p.down, p.across);
  if constexpr (mcu::kHasVariant) {
    if (bytes == 1) return copy_bytes_on_mcu(p);
  } else {
    if (bytes == 1) return copy_elements<1>(p);
  }
  bytes == 2 ? copy_elements<2>(p) : bytes == 4 ? copy_elements<4>(p) : copy_elements<8>(p);
}

void copy_plane(const Plane& p, std::size_t bytes) {
  const auto step = static_cast<std::ptrdiff_t>(bytes);
  if (p.across.from == step && p.across.to == step && (p.across.count > 4 || p.down.count == 1)) {
    if constexpr (mcu::kHasVariant) return copy_rows_on_mcu(p, p.across.count * bytes);
    for (std::ptrdiff_t y = 0; y < static_cast<std::ptrdiff_t>(p.down.count); ++y)
      std::memcpy(p.to + y * p.down.to, p.from + y * p.down.from, p.across.count * bytes);
    return;
  }
  if (!kHasVariants || p.across.from == 0 || p.down.count == 1) return copy_strided(p, bytes);
  // An application CPU transposes in blocks that fit in its cache.
  constexpr std::uint32_t kSide = 64;
  const std::uint32_t height = p.across.count <= 8 ? 8 * kSide : kSide;
  for (std::uint32_t y = 0; y < p.down.count; y += height) {
    for (std::uint32_t x = 0; x < p.across.count; x += kSide) {
      const auto down = static_cast<std::ptrdiff_t>(y);
      const auto across = static_cast<std::ptrdiff_t>(x);
      copy_strided({p.from + down * p.down.from + across * p.across.from,
                    p.to + down * p.down.to + across * p.across.to,
                    {std::min(height, p.down.count - y), p.down.from, p.down.to},
                    {std::min(kSide, p.across.count - x), p.across.from, p.across.to}},
                   bytes);
    }
  }
}

// Copies the elements at `positions`, taking the two innermost axes together.
[[gnu::noinline]] void copy_planes(const std::byte* from, std::byte* to, Axes axes, Range positions,
                                   std::size_t bytes) {
  const auto step = static_cast<std::ptrdiff_t>(bytes);
  const auto side = [step](const fb::Axis& axis, std::uint32_t count) {
    // An axis of one element may have any stride, even one that would overflow here.
    return count == 1 ? Side{1, step, step} : Side{count, axis.a() * step, axis.b() * step};
  };
  const fb::Axis& outer = axes[axes.size() - std::min<std::size_t>(axes.size(), 2)];
  for (Walk walk(axes, positions); !walk.done();) {
    const std::uint32_t runs = walk.runs();
    copy_plane({from + walk.offsets()[0] * step, to + walk.offsets()[1] * step, side(outer, runs),
                side(axes.back(), walk.run())},
               bytes);
    walk.next(runs);
  }
}

struct Copy {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Copy>(params);
    if (p == nullptr || !is_element_size(p->element_bytes())) return false;
    const Axes axes = span_of(p->axes());
    if (!is_walkable(axes)) return false;
    footprint.inputs[0] = {elements_needed(axes, 0, p->origin()), p->element_bytes()};
    footprint.output = {elements_needed(axes, 1), p->element_bytes(), false,
                        /*may_have_gaps=*/true};
    footprint.work = count_positions(axes);
    return elements_needed(axes, 2).value() == 1;
  }

  // A plan that runs in bands has hundreds of short one-axis copies, so the one-axis case avoids
  // the loop in `count_positions`.
  static Tiling tiling(Axes axes) {
    return Tiling::by_work(axes.size() == 1 ? axes[0].count() : count_positions(axes), 1);
  }
  static std::uint32_t count_tiles(const Call& call) {
    return tiling(span_of(params_of<fb::Copy>(call).axes())).tiles();
  }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Copy>(call);
    const Axes axes = span_of(p.axes());
    const std::size_t size = p.element_bytes();
    const Range positions = tiling(axes).items_of(tiles);
    const std::byte* const from = call.inputs[0] + p.origin() * size;
    // These two are the commonest copies, and often short. The first moves rows within the line
    // buffer of a plan that runs in bands, and the second fills an int8 tensor's padding.
    const bool is_one_run = axes.size() == 1 && axes[0].b() == 1;
    std::byte* const to = call.output + (is_one_run ? positions.begin * size : 0);
    if (is_one_run && axes[0].a() == 1) {
      mcu::copy(to, from + positions.begin * size, positions.size() * size);
    } else if (is_one_run && axes[0].a() == 0 && size == 1) {
      mcu::fill(to, *from, positions.size());
    } else {
      copy_planes(from, call.output, axes, positions, size);
    }
    return {};
  }
};

}  // namespace
}  // namespace ingot::copy

#include "kernels/copy/entries.def"
