// Defines the matmul kernels: checks their parameters, and runs their tiles.
#include "kernels/entry/requantize_params.h"
#include "kernels/matmul/product.h"
#include "kernels/mcu/paths.h"

namespace ingot::kernels::matmul {

namespace {

template <auto kMultiply, typename Result>
struct Matmul {
  static std::uint32_t count_tiles(const Call& call) {
    return matmul::count_tiles(params_of<fb::Matmul>(call), call.isa);
  }

  static constexpr bool kHasMcuVariant = mcu::kHasVariant && std::is_integral_v<Result>;

  [[gnu::noinline]] static void run_tiles(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Matmul>(call);
    const Grid grid(p, call.isa);
    while (tiles.size() != 0) {
      const Tile tile = grid.take(tiles);
      if constexpr (kHasMcuVariant) {
        if (call.isa == mcu::kIsa && multiply_tile_on_mcu<Result>(call, p, grid, tile)) continue;
        mcu::enter(mcu::Path::kPortableMatmul);
      }
      kMultiply(call, p, grid, tile);
    }
  }

  static Status run(const Call& call, Range tiles) {
    if constexpr (kHasMcuVariant) {
      if (call.isa == mcu::kIsa && multiply_dense_on_mcu<Result>(call, tiles)) return {};
      mcu::enter(mcu::Path::kMatmulTiles);
    }
    run_tiles(call, tiles);
    return {};
  }
};

struct FloatMatmul : Matmul<multiply_floats, float> {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Matmul>(params);
    if (p == nullptr || !measure_product(*p, sizeof(float), footprint)) return false;
    if (p->has_residual())
      footprint.inputs[kResidual] = {footprint.output.elements, sizeof(float), true};
    return true;
  }
};

struct Int8Matmul : Matmul<multiply_int8, std::int8_t> {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Matmul>(params);
    return p != nullptr && measure_product(*p, 1, footprint) &&
           measure_requantization(p->requantization(), p->n(), 3, footprint);
  }
};

struct WideMatmul : Matmul<multiply_int8_wide, std::int32_t> {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Matmul>(params);
    if (p == nullptr || !measure_product(*p, 1, footprint)) return false;
    footprint.output.element_bytes = sizeof(std::int32_t);
    return true;
  }
};

}  // namespace
}  // namespace ingot::kernels::matmul

#include "kernels/matmul/entries.def"
