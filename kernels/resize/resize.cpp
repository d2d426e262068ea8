// The bilinear resize kernels: their footprints, portable definition and loop over output rows.
#include "kernels/entry/entry.h"
#include "kernels/resize/rules.h"

namespace ingot::kernels::resize {
namespace {

using namespace portable;

template <typename Rule>
void resize_portable(const Row& row) {
  using T = typename Rule::Element;
  const auto* top = reinterpret_cast<const T*>(row.top);
  const auto* bottom = reinterpret_cast<const T*>(row.bottom);
  auto* output = reinterpret_cast<T*>(row.output);
  for (const fb::Blend& column : row.columns) {
    const std::size_t left = std::size_t{column.low()} * row.channels;
    const std::size_t right = std::size_t{column.high()} * row.channels;
    for (std::uint32_t c = 0; c < row.channels; ++c) {
      *output++ = static_cast<T>(Rule::template blend<typename Rule::Wide>(
          row, column.weight(), top[left + c], top[right + c], bottom[left + c],
          bottom[right + c]));
    }
  }
}

bool all_fit(std::span<const fb::Blend> blends, std::uint32_t extent) {
  return std::ranges::all_of(blends, [&](const fb::Blend& blend) {
    return blend.low() < extent && blend.high() < extent && simd::absolute(blend.weight()) <= 1;
  });
}

template <typename Rule, Loop Loops::* kVariant>
struct Resize {
  using T = typename Rule::Element;

  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Resize>(params);
    if (p == nullptr) return false;
    const Count planes = Count(p->batch()) * p->channels();
    footprint.inputs[0] = Extent::of<T>(planes * p->height() * p->width());
    footprint.output = Extent::of<T>(planes * p->rows()->size() * p->columns()->size());
    footprint.work = footprint.output.elements * 4;
    return all_fit(span_of(p->rows()), p->height()) && all_fit(span_of(p->columns()), p->width());
  }

  static Tiling tiling(const fb::Resize& p) {
    return Tiling::by_work(p.batch() * p.rows()->size(), p.columns()->size() * p.channels());
  }
  static std::uint32_t count_tiles(const Call& call) {
    return tiling(params_of<fb::Resize>(call)).tiles();
  }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Resize>(call);
    const Loops* loops = loops_for(call.isa);
    const std::span<const fb::Blend> rows = span_of(p.rows());
    const std::size_t pixel_bytes = p.channels() * sizeof(T);
    const std::size_t row_bytes = p.width() * pixel_bytes;
    const Range lines = tiling(p).items_of(tiles);
    for (std::size_t line = lines.begin; line < lines.end; ++line) {
      const std::byte* image = call.inputs[0] + line / rows.size() * p.height() * row_bytes;
      const fb::Blend& blend = rows[line % rows.size()];
      const Row row{.top = image + blend.low() * row_bytes,
                    .bottom = image + blend.high() * row_bytes,
                    .down = blend.weight(),
                    .columns = span_of(p.columns()),
                    .output = call.output + line * p.columns()->size() * pixel_bytes,
                    .channels = p.channels(),
                    .input_zero_point = p.input_zero_point(),
                    .output_zero_point = p.output_zero_point(),
                    .scale = p.scale(),
                    .rounds_half_up = p.rounds_half_up()};
      (loops != nullptr ? loops->*kVariant : resize_portable<Rule>)(row);
    }
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels::resize

#include "kernels/resize/entries.def"
