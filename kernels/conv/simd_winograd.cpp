// The SIMD loops of Winograd's input and output transforms. Each lane is one channel.
#include "kernels/conv/winograd.h"
#include "kernels/simd/begin.h"
// The headers below are compiled for this instruction set, so they must follow begin.h.
#include "kernels/conv/winograd_rules.h"

namespace ingot::kernels::conv::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

template <std::uint32_t kTile, Side kSide>
[[gnu::flatten]] void transform(const WinogradTile& shared) {
  const WinogradTile tile = shared;  // A local copy, which the output stores cannot alias.
  for_each_vector(tile.channels, [&](std::uint32_t c, std::uint32_t count) {
    const auto read = [&](const float* p) { return load(p, count); };
    const auto write = [&](float* p, F32 x) { store(p, x, count); };
    kSide == Side::kIn ? transform_in<kTile, F32>(tile, c, read, write)
                       : transform_out<kTile, F32>(tile, c, read, write);
  });
}

}  // namespace

constinit const WinogradLoops kWinogradLoops{{transform<2, Side::kIn>, transform<2, Side::kOut>},
                                             {transform<4, Side::kIn>, transform<4, Side::kOut>}};

}  // namespace ingot::kernels::conv::INGOT_ISA

INGOT_SIMD_END
