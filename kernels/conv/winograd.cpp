// The kernels for Winograd's input and output transforms: their footprints and loops over tiles.
#include "kernels/conv/winograd_generated.h"
#include "kernels/conv/winograd_rules.h"
#include "kernels/entry/entry.h"
#include "kernels/matmul/cuts.h"

namespace ingot::kernels::conv {
namespace {

using namespace portable;

Count tiles_in(const fb::Window& window, std::uint32_t side) {
  return Count(window.batch()) * divide_up(window.rows().output(), side) *
         divide_up(window.columns().output(), side);
}

template <std::uint32_t kTile, Side kSide>
void transform_portable(const WinogradTile& tile) {
  const auto read = [](const float* p) { return *p; };
  const auto write = [](float* p, float x) { *p = x; };
  for (std::size_t c = 0; c < tile.channels; ++c)
    kSide == Side::kIn ? transform_in<kTile, float>(tile, c, read, write)
                       : transform_out<kTile, float>(tile, c, read, write);
}

// One spatial axis of the input image for `Side::kIn`, or of the output image for `Side::kOut`.
template <std::uint32_t kTile>
struct Axis {
  Axis(const fb::Sweep& sweep, Side side)
      : size(side == Side::kIn ? sweep.input() : sweep.output()),
        before(side == Side::kIn ? sweep.before() : 0) {}

  std::int64_t start(std::uint32_t tile) const { return std::int64_t{tile} * kTile - before; }
  Range inside(std::uint32_t tile, std::uint32_t most) const {
    const auto at = [&](std::int64_t position) {
      return static_cast<std::uint32_t>(std::clamp<std::int64_t>(position - start(tile), 0, most));
    };
    return {at(0), at(size)};
  }

  std::int64_t size;
  std::int64_t before;
};

[[gnu::noinline]] bool measure_transform(std::span<const std::byte> params, Footprint& footprint,
                                         std::uint32_t tile, Side side) {
  const auto* p = verified<fb::Winograd>(params);
  if (p == nullptr || !is_valid(*p->window())) return false;
  const fb::Window& window = *p->window();
  const std::uint32_t across = count_points(tile);
  const Extent points = Extent::of<float>(tiles_in(window, tile) * across * across * p->channels());
  footprint.work = points.elements * across;
  footprint.inputs[0] =
      side == Side::kIn ? Extent::of<float>(input_pixels(window) * p->channels()) : points;
  footprint.output =
      side == Side::kIn ? points : Extent::of<float>(output_pixels(window) * p->channels());
  if (side == Side::kOut && p->has_bias()) footprint.inputs[2] = Extent::of<float>(p->channels());
  if (side == Side::kOut && p->has_residual())
    footprint.inputs[matmul::kResidual] = {footprint.output.elements, sizeof(float), true};
  const auto is_plain = [](const fb::Sweep& s) {
    return s.taps() == 3 && s.stride() == 1 && s.dilation() == 1;
  };
  return is_plain(window.rows()) && is_plain(window.columns());
}

}  // namespace

template <std::uint32_t kTile, Side kSide>
bool Winograd<kTile, kSide>::measure(std::span<const std::byte> params, Footprint& footprint) {
  return measure_transform(params, footprint, kTile, kSide);
}

template <std::uint32_t kTile, Side kSide>
std::uint32_t Winograd<kTile, kSide>::count_tiles(const Call& call) {
  return static_cast<std::uint32_t>(
      tiles_in(*params_of<fb::Winograd>(call).window(), kTile).value());
}

template <std::uint32_t kTile, Side kSide>
Status Winograd<kTile, kSide>::run(const Call& call, Range tiles) {
  constexpr bool kIsIn = kSide == Side::kIn;
  constexpr std::uint32_t kPixels = kIsIn ? count_points(kTile) : kTile;
  const auto& p = params_of<fb::Winograd>(call);
  const WinogradLoops* loops = winograd_loops_for(call.isa);
  const auto transform =
      loops == nullptr
          ? transform_portable<kTile, kSide>
          : (kTile == 2 ? loops->tile_of_2 : loops->tile_of_4)[static_cast<std::size_t>(kSide)];
  const Axis<kTile> rows(p.window()->rows(), kSide);
  const Axis<kTile> columns(p.window()->columns(), kSide);
  const std::uint32_t down = divide_up(p.window()->rows().output(), kTile);
  const std::uint32_t across = divide_up(p.window()->columns().output(), kTile);
  const std::size_t channels = p.channels();
  const std::size_t point_stride = count_tiles(call) * channels;
  for (std::uint32_t tile = tiles.begin; tile < tiles.end; ++tile) {
    const std::uint32_t y = tile / across % down;
    const std::uint32_t x = tile % across;
    const auto line = static_cast<std::size_t>(tile / across / down * rows.size + rows.start(y));
    const std::size_t pixel =
        line * static_cast<std::size_t>(columns.size) + static_cast<std::size_t>(columns.start(x));
    transform({.from = call.in<float>(0) + (kIsIn ? 0 : tile * channels),
               .to = call.out<float>() + (kIsIn ? tile * channels : 0),
               .channels = p.channels(),
               .point_stride = point_stride,
               .corner = pixel * channels,
               .line_stride = static_cast<std::size_t>(columns.size) * channels,
               .rows = rows.inside(y, kPixels),
               .columns = columns.inside(x, kPixels),
               .bias = call.in<float>(2),
               .residual = call.in<float>(matmul::kResidual),
               .min = p.min(),
               .max = p.max()});
  }
  return {};
}

template struct Winograd<2, Side::kIn>;
template struct Winograd<2, Side::kOut>;
template struct Winograd<4, Side::kIn>;
template struct Winograd<4, Side::kOut>;

}  // namespace ingot::kernels::conv
