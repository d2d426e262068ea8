// The scan kernels, which compute a cumulative sum or product along one axis.
#include "kernels/entry/entry.h"
#include "kernels/layout/lines.h"
#include "kernels/math/combine.h"
#include "kernels/scan/scan_generated.h"

namespace ingot::kernels::scan {
namespace {

template <typename T, Operation kOperation>
struct Scan {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Scan>(params);
    if (p == nullptr) return false;
    footprint.work = Lines::of(*p).elements();
    footprint.inputs[0] = footprint.output = Extent::of<T>(footprint.work);
    footprint.inputs[0].may_be_output = true;
    return true;
  }

  static std::uint32_t count_tiles(const Call& call) {
    return Lines::of(params_of<fb::Scan>(call)).tiling().tiles();
  }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Scan>(call);
    const Lines shape = Lines::of(p);
    const bool is_exclusive = p.is_exclusive();
    const bool is_reversed = p.is_reversed();
    shape.for_each_group(tiles, [&](std::uint32_t, std::size_t offset, std::uint32_t width) {
      for (std::size_t line = offset; line < offset + width; ++line) {
        T total = kOperation == Operation::kProduct ? 1 : 0;
        for (std::size_t i = 0; i < shape.count; ++i) {
          const std::size_t at = line + (is_reversed ? shape.count - 1 - i : i) * shape.inner;
          const T next = simd::combine<kOperation>(total, call.in<T>(0)[at]);
          call.out<T>()[at] = is_exclusive ? total : next;
          total = next;
        }
      }
    });
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels::scan

#include "kernels/scan/entries.def"
