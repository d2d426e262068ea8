// The dense convolution kernels: checks their parameters and divides their work into tiles.
#include "kernels/conv/product.h"
#include "kernels/conv/winograd.h"
#include "kernels/entry/entry.h"
#include "kernels/entry/requantize_params.h"
#include "kernels/matmul/cuts.h"

namespace ingot::kernels::conv {
namespace {

Layout layout_of(const fb::Conv& p) {
  return {Patches(p).depth(), p.packing()->width(), p.packing()->depth_log2()};
}

// Fills in `footprint` for the image, weights, bias and output. Returns false if the window or the
// weights' layout is invalid.
bool measure_operands(const fb::Conv& p, std::uint8_t element_bytes, Footprint& footprint) {
  const Count groups = p.groups();
  const Count outputs = groups * p.outputs();
  const Count inputs = p.inputs();
  const Layout layout = layout_of(p);
  if (!measure_window(*p.window(), groups * inputs, outputs, element_bytes, footprint) ||
      (count_taps(*p.window()) * inputs).value() > kMaxRegionBytes || !layout.is_valid())
    return false;
  footprint.inputs[1] = {layout.elements(p.outputs()) * groups, element_bytes};
  if (p.has_bias()) footprint.inputs[2] = {outputs, 4};
  footprint.work = footprint.work * inputs;
  return true;
}

template <auto kConvolve>
struct Conv {
  static matmul::Cuts cuts_of(const Call& call) {
    const auto& p = params_of<fb::Conv>(call);
    return {pixels_to_compute(*p.window()), p.outputs(), Patches(p).depth(),
            call.isa != Isa::kPortable};
  }
  static std::uint32_t count_tiles(const Call& call) {
    return params_of<fb::Conv>(call).groups() * cuts_of(call).tiles();
  }

  // Removes the next piece of work from `tiles` and returns its description. This function is not
  // inlined, so that its stack frame is released before the inner loops run.
  [[gnu::noinline]] static Tile take(const Call& call, Range& tiles) {
    const auto& p = params_of<fb::Conv>(call);
    const Patches patches(p);
    const Layout layout = layout_of(p);
    const std::size_t inputs = p.inputs();
    const std::uint32_t outputs = p.outputs();
    const std::size_t groups = p.groups();
    const auto [group, pixels, columns] = cuts_of(call).take(tiles);
    return {.p = p,
            .patches = patches,
            .layout = layout,
            .pixels = pixels,
            .outputs = columns,
            .first_input = group * inputs,
            .first_weight = group * layout.size(outputs),
            .first_output = group * outputs,
            .output_stride = groups * outputs};
  }

  static Status run(const Call& call, Range tiles) {
    while (tiles.size() != 0) kConvolve(call, take(call, tiles));
    return {};
  }
};

struct FloatConv : Conv<convolve_floats> {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Conv>(params);
    if (p == nullptr || !measure_operands(*p, sizeof(float), footprint)) return false;
    if (p->has_residual())
      footprint.inputs[matmul::kResidual] = {footprint.output.elements, sizeof(float), true};
    return true;
  }
};

struct Int8Conv : Conv<convolve_any_int8> {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Conv>(params);
    return p != nullptr && measure_operands(*p, 1, footprint) &&
           measure_requantization(p->requantization(), Count(p->groups()) * p->outputs(), 3,
                                  footprint);
  }
};

}  // namespace
}  // namespace ingot::kernels::conv

#include "kernels/conv/entries.def"
