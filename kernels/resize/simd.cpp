// The SIMD inner loops of bilinear resizing.
#include "kernels/resize/loops.h"
#include "kernels/simd/begin.h"
// The headers below are compiled for this instruction set, so they must follow begin.h.
#include "kernels/resize/rules.h"

namespace ingot::kernels::resize::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

// Interpolates one output row. Each SIMD lane is one channel.
template <typename Rule>
[[gnu::flatten]] void resize(const Row& shared) {
  using T = typename Rule::Element;
  const Row row = shared;  // A local copy, which the output stores cannot alias.
  const auto* top = reinterpret_cast<const T*>(row.top);
  const auto* bottom = reinterpret_cast<const T*>(row.bottom);
  auto* output = reinterpret_cast<T*>(row.output);
  for (const fb::Blend column : row.columns) {
    const std::size_t left = std::size_t{column.low()} * row.channels;
    const std::size_t right = std::size_t{column.high()} * row.channels;
    for_each_vector(row.channels, [&](std::uint32_t c, std::uint32_t count) {
      store(output + c,
            Rule::blend(row, column.weight(), load(top + left + c, count),
                        load(top + right + c, count), load(bottom + left + c, count),
                        load(bottom + right + c, count)),
            count);
    });
    output += row.channels;
  }
}

}  // namespace

constinit const Loops kLoops{resize<FloatRule>, resize<Int8Rule>, resize<FixedRule>};

}  // namespace ingot::kernels::resize::INGOT_ISA

INGOT_SIMD_END
