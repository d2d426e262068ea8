// The kernels for coded weights: checks their parameters and divides their work into tiles.
#include "format/structure.h"
#include "kernels/coded/kernels.h"
#include "kernels/entry/entry.h"
#include "kernels/entry/requantize_params.h"
#include "kernels/matmul/cuts.h"

namespace ingot::kernels::coded {
namespace {

Layout packed_layout(const fb::Conv& p) {
  return {conv::Patches(p).depth(), p.packing()->width(), p.packing()->depth_log2()};
}

bool measure_floats(const fb::Coded& p, std::uint32_t matrices, Footprint& footprint) {
  const fb::Conv& c = *p.conv();
  const MatrixShape shape{p.code(), conv::Patches(c).depth(), c.groups() / matrices * c.outputs()};
  const Count channels = Count(c.groups()) * c.outputs();
  const Count bytes = channels * shape.column_bytes() + kSpareBytes;
  footprint.inputs[1] =
      p.code() == fb::WeightCode::Float16 ? Extent{bytes.value() / 2, 2} : Extent{bytes, 1};
  if (c.has_residual())
    footprint.inputs[matmul::kResidual] = {footprint.output.elements, sizeof(float), true};
  if (p.by_rows() && (c.groups() != 1 || !conv::takes_plain_rows(*c.window()))) return false;
  if (p.code() == fb::WeightCode::Float16) return true;
  if (p.block() == 0 || (p.code() == fb::WeightCode::Int4 && p.block() % 2 != 0)) return false;
  footprint.inputs[3] = Extent::of<float>(channels * divide_up(shape.rows, p.block()));
  if (p.has_zero_points()) footprint.inputs[4] = {footprint.inputs[3].elements, 1};
  return true;
}

bool measure_int4(const fb::Coded& p, bool is_depthwise, Footprint& footprint) {
  const fb::Conv& c = *p.conv();
  const Layout layout = packed_layout(c);
  const Count channels = Count(c.groups()) * c.outputs();
  if (p.code() != fb::WeightCode::Int4 || c.weight_zero_point() != 0 || !layout.is_valid() ||
      layout.width > kPanel || !std::has_single_bit(layout.width))
    return false;
  const Count weights = is_depthwise ? channels * layout.rows : layout.elements(c.outputs());
  if (weights.value() > kMaxRegionBytes) return false;
  footprint.inputs[1] = {Count(Nibbles::bytes_for(static_cast<std::size_t>(weights.value()))) *
                             (is_depthwise ? 1 : c.groups()),
                         1};
  return measure_requantization(c.requantization(), channels, 3, footprint);
}

template <typename T, bool kIsDepthwise, auto kCompute>
struct Coded {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Coded>(params);
    if (p == nullptr || p->code() > fb::WeightCode::MAX) return false;
    const fb::Conv& c = *p->conv();
    const Count outputs = Count(c.groups()) * c.outputs();
    if (!measure_window(*c.window(), Count(c.groups()) * c.inputs(), outputs, sizeof(T), footprint))
      return false;
    const std::uint64_t weights = (count_taps(*c.window()) * c.inputs() * outputs).value();
    if (weights == 0 || weights > kMaxRegionBytes || (kIsDepthwise && c.inputs() != 1))
      return false;
    footprint.work = footprint.work * c.inputs();
    if (c.has_bias()) footprint.inputs[2] = {outputs, 4};
    if constexpr (std::is_integral_v<T>) return measure_int4(*p, kIsDepthwise, footprint);
    return !(kIsDepthwise && c.has_residual()) &&
           measure_floats(*p, kIsDepthwise ? 1 : c.groups(), footprint);
  }

  // Every instruction set cuts columns only at whole panels.
  static matmul::Cuts cuts_of(const fb::Conv& c) {
    const std::uint32_t depth = conv::Patches(c).depth();
    return {pixels_to_compute(*c.window()), kIsDepthwise ? 1 : c.outputs(),
            kIsDepthwise ? depth * c.groups() : depth, true};
  }

  static std::uint32_t count_tiles(const Call& call) {
    const fb::Conv& c = *params_of<fb::Coded>(call).conv();
    return (kIsDepthwise ? 1 : c.groups()) * cuts_of(c).tiles();
  }

  [[gnu::noinline]] static conv::Tile take(const fb::Conv& c, Range& tiles) {
    const auto [group, pixels, columns] = cuts_of(c).take(tiles);
    const std::uint32_t channels = c.groups() * c.outputs();
    return {.p = c,
            .patches = conv::Patches(c),
            .layout = packed_layout(c),
            .pixels = pixels,
            .outputs = kIsDepthwise ? Range{0, channels} : columns,
            .first_input = std::size_t{group} * c.inputs(),
            .first_weight = 0,
            .first_output = group * c.outputs(),
            .output_stride = channels};
  }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Coded>(call);
    while (tiles.size() != 0) kCompute(call, p, take(*p.conv(), tiles));
    return {};
  }
};

using FloatConv = Coded<float, false, convolve_floats>;
using FloatDepthwise = Coded<float, true, filter_floats>;
using Int4Conv = Coded<std::int8_t, false, convolve_int4>;
using Int4Depthwise = Coded<std::int8_t, true, filter_int4>;

}  // namespace
}  // namespace ingot::kernels::coded

#include "kernels/coded/entries.def"
