#include <cstring>
#include <memory>

#include "kernels/common/entry.h"
#include "kernels/common/walk.h"
#include "kernels/copy/copy_generated.h"

namespace ingot::kernels {
namespace {

template <std::ptrdiff_t kBytes>
void copy_elements(const Call& call, const fb::Copy& p, Range positions) {
  const Axes axes = span_of(p.axes());
  const std::ptrdiff_t from_stride = axes.back().a();
  const std::ptrdiff_t to_stride = axes.back().b();
  const std::byte* origin = call.inputs[0] + p.origin() * std::size_t{kBytes};
  for (Walk walk(axes, positions); !walk.done(); walk.next()) {
    const std::byte* from = std::assume_aligned<kBytes>(origin + walk.offsets()[0] * kBytes);
    std::byte* to = std::assume_aligned<kBytes>(call.output + walk.offsets()[1] * kBytes);
    const auto count = static_cast<std::ptrdiff_t>(walk.run());
    if (from_stride == 1 && to_stride == 1) {
      std::memcpy(to, from, static_cast<std::size_t>(count * kBytes));
      continue;
    }
    if (from_stride == 0 && to_stride == 1) {
      std::array<std::byte, static_cast<std::size_t>(kBytes)>
          element;  // A copy, so that the loop becomes a plain fill.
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

struct Copy {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Copy>(params);
    if (p == nullptr || !is_element_size(p->element_bytes())) return false;
    const Axes axes = span_of(p->axes());
    if (!is_walkable(axes)) return false;
    footprint.inputs[0] = {reach(axes, 0, p->origin()), p->element_bytes()};
    footprint.output = {reach(axes, 1), p->element_bytes()};
    footprint.work = count_positions(axes);
    return reach(axes, 2).value() == 1;
  }

  static Tiling tiling(const Call& call) {
    return Tiling::by_work(count_positions(span_of(params_of<fb::Copy>(call).axes())), 1);
  }
  static std::uint32_t count_tiles(const Call& call) { return tiling(call).tiles(); }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Copy>(call);
    const Range positions = tiling(call).items_of(tiles);
    switch (p.element_bytes()) {
      case 1: copy_elements<1>(call, p, positions); break;
      case 2: copy_elements<2>(call, p, positions); break;
      case 4: copy_elements<4>(call, p, positions); break;
      default: copy_elements<8>(call, p, positions); break;
    }
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels

using namespace ingot::kernels;
#include "kernels/copy/entries.def"
