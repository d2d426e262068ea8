// The SIMD inner loops of pooling.
#include "kernels/pool/loops.h"
#include "kernels/simd/begin.h"
// The headers below are compiled for this instruction set, so they must follow begin.h.
#include "kernels/pool/rules.h"

namespace ingot::kernels::pool::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

// Pools every output pixel of `stretch`. Each SIMD lane is one channel.
template <typename Rule>
[[gnu::flatten]] void pool(const Pooling& pooling, const Stretch& stretch) {
  using T = typename Rule::Element;
  // The loops read local copies, which the output stores cannot alias.
  const Pooling p = pooling;
  const Stretch s = stretch;
  const auto* image = reinterpret_cast<const T*>(p.image);
  const auto pool_vector = [&](std::uint32_t pixel, std::uint32_t c, std::uint32_t count) {
    decltype(load(image)) total = Rule::kStart;
    for (std::uint32_t y = s.tap_rows.begin; y < s.tap_rows.end; ++y) {
      for (std::uint32_t x = s.tap_columns.begin; x < s.tap_columns.end; ++x)
        total = Rule::add(p, total, load(image + s.at(pixel, y, x) + c, count));
    }
    store(reinterpret_cast<T*>(p.output) + std::size_t{pixel} * p.channels + c,
          Rule::finish(p, total), count);
  };
  for (std::uint32_t pixel = s.pixels.begin; pixel < s.pixels.end; ++pixel)
    for_each_vector(p.channels,
                    [&](std::uint32_t c, std::uint32_t count) { pool_vector(pixel, c, count); });
}

}  // namespace

constinit const Loops kLoops{pool<FloatMax>, pool<FloatMean>, pool<Int8Max>, pool<Int8Mean>,
                             pool<Int8ScaledMean>};

}  // namespace ingot::kernels::pool::INGOT_ISA

INGOT_SIMD_END
