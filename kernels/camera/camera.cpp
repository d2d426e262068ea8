// The camera kernels, which convert, crop and resize a frame in one pass.
#include "kernels/camera/camera_generated.h"
#include "kernels/camera/formats.h"
#include "kernels/entry/entry.h"

namespace ingot::kernels::camera {
namespace {

constexpr std::uint32_t kWeightBits = 11;
constexpr std::uint32_t kWholeWeight = 1 << kWeightBits;
constexpr std::uint32_t kMostPixels = 1 << 14;

bool fits(const fb::Sweeping& sweep, std::uint32_t extent) {
  return extent <= kMostPixels && sweep.first() <= sweep.last() && sweep.last() < extent &&
         std::uint64_t{sweep.count()} * sweep.step() <= 1 << 30 && sweep.origin() < 1 << 30;
}

bool is_whole(const fb::Sweeping& sweep, std::uint32_t extent) {
  return sweep.count() == extent && sweep.origin() == 0 && sweep.step() == 1 << 16 &&
         sweep.first() == 0 && sweep.last() + 1U == extent;
}

[[gnu::cold]] bool measure_camera(std::span<const std::byte> params, Footprint& footprint,
                                  Layout layout) {
  const auto* p = verified<fb::Camera>(params);
  if (p == nullptr || !fits(*p->rows(), p->height()) || !fits(*p->columns(), p->width()))
    return false;
  const std::uint32_t channels = p->is_grey() ? 1 : 3;
  const std::uint32_t bytes = std::uint32_t{p->height()} * p->width() * layout.half_bytes / 2;
  footprint.inputs[0] = {bytes / layout.element_bytes, layout.element_bytes};
  if (p->has_tables()) footprint.inputs[1] = Extent::of<std::uint8_t>(256 * channels);
  footprint.output =
      Extent::of<std::uint8_t>(Count(p->rows()->count()) * p->columns()->count() * channels);
  footprint.work = footprint.output.elements * 4;
  footprint.inputs[0].may_be_output = layout.half_bytes == 2 * channels && !p->is_bgr() &&
                                      is_whole(*p->rows(), p->height()) &&
                                      is_whole(*p->columns(), p->width());
  return (!layout.pairs_columns || p->width() % 2 == 0) &&
         (!layout.pairs_rows || p->height() % 2 == 0);
}

std::uint32_t count_rows(const Call& call) { return params_of<fb::Camera>(call).rows()->count(); }

// Two neighbouring pixels, and the weight of the second. If that is zero, they are the same.
struct Between {
  Between(const fb::Sweeping& sweep, std::uint32_t i) {
    const auto place = static_cast<std::uint32_t>(
        std::clamp<std::int32_t>(sweep.origin() + static_cast<std::int32_t>(i * sweep.step()),
                                 sweep.first() << 16, sweep.last() << 16));
    low = place >> 16;
    weight = place >> (16 - kWeightBits) & (kWholeWeight - 1);
    high = low + (weight != 0 ? 1 : 0);
  }

  std::uint32_t low;
  std::uint32_t high;
  std::uint32_t weight;
};

// Writes one row of the output, in RGB or in grey.
template <typename Format>
[[gnu::noinline, gnu::flatten]] void sample_row(const Frame& frame, const Between& y,
                                                fb::Sweeping columns, bool is_grey,
                                                std::uint8_t* to) {
  const Format top(frame, y.low), bottom(frame, y.high);
  const std::uint32_t down = y.weight;
  const auto write = [&](Rgb c) {
    if (is_grey) {
      *to++ = static_cast<std::uint8_t>(
          (19595 * c.red + 38470 * c.green + 7471 * c.blue + (1 << 15)) >> 16);
    } else {
      *to++ = static_cast<std::uint8_t>(c.red);
      *to++ = static_cast<std::uint8_t>(c.green);
      *to++ = static_cast<std::uint8_t>(c.blue);
    }
  };
  if (down == 0 && columns.step() == 1 << 16 && columns.origin() == columns.first() << 16 &&
      columns.count() <= columns.last() + 1U - columns.first()) {
    for (std::uint32_t i = 0; i < columns.count(); ++i) write(top[columns.first() + i]);
    return;
  }
  constexpr std::uint32_t kShift = 2 * kWeightBits, kHalf = 1 << (kShift - 1);
  for (std::uint32_t i = 0; i < columns.count(); ++i) {
    const Between x(columns, i);
    Rgb sum{kHalf, kHalf, kHalf};
    const auto add = [&](Rgb c, std::uint32_t weight) {
      sum = {sum.red + c.red * weight, sum.green + c.green * weight, sum.blue + c.blue * weight};
    };
    const std::uint32_t both = x.weight * down, right = (x.weight << kWeightBits) - both;
    add(bottom[x.high], both);
    add(top[x.high], right);
    add(bottom[x.low], (down << kWeightBits) - both);
    add(top[x.low], ((kWholeWeight - down) << kWeightBits) - right);
    write({sum.red >> kShift, sum.green >> kShift, sum.blue >> kShift});
  }
}

// Reorders and looks up the channels of a finished row.
[[gnu::noinline]] void finish_row(const fb::Camera& p, const std::uint8_t* tables,
                                  std::span<std::uint8_t> row) {
  std::uint8_t* const end = row.data() + row.size();
  if (p.is_bgr() && !p.is_grey()) {
    for (std::uint8_t* pixel = row.data(); pixel != end; pixel += 3) std::swap(pixel[0], pixel[2]);
  }
  if (!p.has_tables()) return;
  if (p.is_grey()) {
    for (std::uint8_t& value : row) value = tables[value];
    return;
  }
  const std::uint8_t *second = tables + 256, *third = tables + 512;
#pragma GCC unroll 4
  for (std::uint8_t* pixel = row.data(); pixel != end; pixel += 3) {
    pixel[0] = tables[pixel[0]];
    pixel[1] = second[pixel[1]];
    pixel[2] = third[pixel[2]];
  }
}

using SampleRow = void (*)(const Frame&, const Between&, fb::Sweeping, bool, std::uint8_t*);

[[gnu::noinline]] Status run_rows(const Call& call, Range rows, SampleRow sample) {
  const auto& p = params_of<fb::Camera>(call);
  const Frame frame{call.inputs[0], p.height(), p.width()};
  const std::size_t row_bytes = std::size_t{p.columns()->count()} * (p.is_grey() ? 1 : 3);
  for (std::uint32_t i = rows.begin; i < rows.end; ++i) {
    std::uint8_t* const row = call.out<std::uint8_t>() + i * row_bytes;
    sample(frame, Between(*p.rows(), i), *p.columns(), p.is_grey(), row);
    finish_row(p, call.in<std::uint8_t>(1), {row, row_bytes});
  }
  return {};
}

template <typename Format>
struct Camera {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    return measure_camera(params, footprint, Format::kLayout);
  }
  static constexpr auto count_tiles = count_rows;  // NOLINT(readability-identifier-naming)

  static Status run(const Call& call, Range rows) {
    return run_rows(call, rows, sample_row<Format>);
  }
};

}  // namespace
}  // namespace ingot::kernels::camera

#include "kernels/camera/entries.def"
