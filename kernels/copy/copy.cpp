// The strided copy kernel, which implements transposes, slices, broadcasts and concatenations.
#include <cstring>
#include <memory>

#include "kernels/copy/copy_generated.h"
#include "kernels/entry/entry.h"
#include "kernels/layout/walk.h"
#include "kernels/simd/cortex_m.h"
#include "kernels/simd/dispatch.h"

// This namespace is not inside `ingot::kernels`, as those of the other families are, because
// `ingot::kernels::copy` already names the family's only kernel.
namespace ingot::copy {
namespace {

template <std::ptrdiff_t kBytes>
void copy_runs(const Call& call, const fb::Copy& p, Range positions) {
  const Axes axes = span_of(p.axes());
  const std::ptrdiff_t from_stride = axes.back().a();
  const std::ptrdiff_t to_stride = axes.back().b();
  const std::byte* origin = call.inputs[0] + p.origin() * std::size_t{kBytes};
  for (Walk walk(axes, positions); !walk.done(); walk.next()) {
    const std::byte* from = std::assume_aligned<kBytes>(origin + walk.offsets()[0] * kBytes);
    std::byte* to = std::assume_aligned<kBytes>(call.output + walk.offsets()[1] * kBytes);
    const auto count = static_cast<std::ptrdiff_t>(walk.run());
    if (from_stride == 1 && to_stride == 1) {
      cortex_m::copy(to, from, static_cast<std::size_t>(count * kBytes));
      continue;
    }
    if (from_stride == 0 && to_stride == 1) {
      std::array<std::byte, static_cast<std::size_t>(kBytes)>
          element;  // The local copy lets the loop compile to a plain fill.
      std::memcpy(element.data(), from, kBytes);
      for (std::ptrdiff_t i = 0; i < count; ++i)
        std::memcpy(to + i * kBytes, element.data(), kBytes);
      continue;
    }
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      std::memcpy(to + i * to_stride * kBytes, from + i * from_stride * kBytes, kBytes);
    }
  }
}

template <std::ptrdiff_t kBytes>
[[gnu::noinline]] void copy_plane(const std::byte* from, std::byte* to, const fb::Axis& outer,
                                  const fb::Axis& inner) {
  const std::ptrdiff_t count = static_cast<std::ptrdiff_t>(inner.count());
  const std::ptrdiff_t from_stride = inner.a() * kBytes;
  const std::ptrdiff_t to_stride = inner.b() * kBytes;
  for (std::uint32_t left = outer.count(); left > 0;
       --left, from += outer.a() * kBytes, to += outer.b() * kBytes) {
    if (from_stride == kBytes && to_stride == kBytes) {
      std::memcpy(to, from, static_cast<std::size_t>(count * kBytes));
      continue;
    }
#pragma GCC unroll 4
    for (std::ptrdiff_t i = 0; i < count; ++i)
      std::memcpy(to + i * to_stride, from + i * from_stride, kBytes);
  }
}

// Copies the elements at `positions`. On application CPUs it handles the two innermost axes
// together, so that one call copies several whole rows. A transpose is split into blocks that fit
// in the cache, and the inner loop runs along each block's longer side.
template <std::ptrdiff_t kBytes>
void copy_elements(const Call& call, const fb::Copy& p, Range positions) {
  constexpr std::uint32_t kSide = 64;
  const Axes axes = span_of(p.axes());
  const fb::Axis& last = axes.back();
  const Range runs{divide_up(positions.begin, last.count()), positions.end / last.count()};
  if (!kHasVariants || axes.size() == 1 || runs.begin >= runs.end || last.a() == 0)
    return copy_runs<kBytes>(call, p, positions);

  if (positions.begin % last.count() != 0)
    copy_runs<kBytes>(call, p, {positions.begin, runs.begin * last.count()});
  if (positions.end % last.count() != 0)
    copy_runs<kBytes>(call, p, {runs.end * last.count(), positions.end});
  const fb::Axis& next = axes[axes.size() - 2];
  const bool is_dense = last.a() == 1 && last.b() == 1 && last.count() > 4;
  const std::uint32_t width = is_dense ? last.count() : kSide;
  const std::uint32_t height = is_dense ? next.count() : last.count() <= 8 ? 8 * kSide : kSide;
  for (Walk walk(axes.first(axes.size() - 1), runs); !walk.done(); walk.next()) {
    for (std::uint32_t y = 0; y < walk.run(); y += height) {
      for (std::uint32_t x = 0; x < last.count(); x += width) {
        const fb::Axis down(std::min(height, walk.run() - y), next.a(), next.b(), 0);
        const fb::Axis across(std::min(width, last.count() - x), last.a(), last.b(), 0);
        const auto offset = [&](std::size_t i) {
          return (walk.offsets()[i] + static_cast<std::ptrdiff_t>(y) * strides_of(next)[i] +
                  static_cast<std::ptrdiff_t>(x) * strides_of(last)[i]) *
                 kBytes;
        };
        const bool goes_down = !is_dense && down.count() > across.count();
        copy_plane<kBytes>(call.inputs[0] + p.origin() * std::size_t{kBytes} + offset(0),
                           call.output + offset(1), goes_down ? across : down,
                           goes_down ? down : across);
      }
    }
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
    // A fast path for the commonest copy: one contiguous run, which moves rows within the line
    // buffer of a plan that runs in bands.
    if (axes.size() == 1 && axes[0].a() == 1 && axes[0].b() == 1) {
      cortex_m::copy(call.output + positions.begin * size,
                     call.inputs[0] + (p.origin() + positions.begin) * size,
                     positions.size() * size);
      return {};
    }
    switch (size) {
      case 1: copy_elements<1>(call, p, positions); break;
      case 2: copy_elements<2>(call, p, positions); break;
      case 4: copy_elements<4>(call, p, positions); break;
      default: copy_elements<8>(call, p, positions); break;
    }
    return {};
  }
};

}  // namespace
}  // namespace ingot::copy

#include "kernels/copy/entries.def"
