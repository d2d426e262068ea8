// Tests the camera kernels against each format's definition and bilinear interpolation in float64.
#include <algorithm>

#include "kernels/camera/camera_generated.h"
#include "kernels/catalog/catalog.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

using Colour = std::array<double, 3>;

Colour from_bt601(double y, double u, double v) {
  const double luma = std::max(y - 16, 0.0) * 255 / 219, blue = (u - 128) * 255 / 224,
               red = (v - 128) * 255 / 224;
  Colour rgb{luma + 1.402 * red, luma - 0.344136 * blue - 0.714136 * red, luma + 1.772 * blue};
  for (double& value : rgb) value = std::clamp(value, 0.0, 255.0);
  return rgb;
}

Colour pixel_of(std::string_view format, const fb::CameraT& p,
                const std::vector<std::uint8_t>& frame, std::size_t y, std::size_t x) {
  const std::size_t at = y * p.width + x;
  const auto byte = [&](std::size_t i) { return static_cast<double>(frame[i]); };
  if (format == "rgb888") return {byte(3 * at), byte(3 * at + 1), byte(3 * at + 2)};
  if (format == "gray") return {byte(at), byte(at), byte(at)};
  if (format == "yuyv") return from_bt601(byte(2 * at), byte(at / 2 * 4 + 1), byte(at / 2 * 4 + 3));
  const std::size_t colour = (p.height + y / 2) * p.width + x / 2 * 2;
  if (format == "nv12") return from_bt601(byte(at), byte(colour), byte(colour + 1));
  const int high = format == "rgb565" ? 1 : 0;
  const int bits = frame[2 * at + high] * 256 + frame[2 * at + 1 - high];
  const auto widened = [](int value, int width) {
    return static_cast<double>(value << (8 - width) | value >> (2 * width - 8));
  };
  return {widened(bits >> 11, 5), widened(bits >> 5 & 63, 6), widened(bits & 31, 5)};
}

fb::Sweeping draw_sweeping(Dice& dice, std::uint16_t extent, bool is_whole) {
  if (is_whole) return {extent, 0, 1 << 16, 0, static_cast<std::uint16_t>(extent - 1)};
  const auto first = static_cast<std::uint16_t>(dice.size(0, extent / 2));
  return {dice.size(1, 7), static_cast<std::int32_t>(dice.between(-40'000, 100'000)),
          dice.size(10'000, 200'000), first,
          static_cast<std::uint16_t>(dice.size(first, extent - 1))};
}

Colour sample_of(std::string_view format, const fb::CameraT& p,
                 const std::vector<std::uint8_t>& frame, std::size_t row, std::size_t column) {
  const auto place = [](const fb::Sweeping& sweep, std::size_t i) {
    return std::clamp<double>((sweep.origin() + static_cast<double>(i) * sweep.step()) / 65536,
                              sweep.first(), sweep.last());
  };
  const double y = place(p.rows, row), x = place(p.columns, column);
  Colour sum{};
  for (std::size_t i = 0; i < std::size_t{p.height} * p.width; ++i) {
    const std::size_t own_row = i / p.width;
    const double weight = std::max(1 - std::abs(y - static_cast<double>(own_row)), 0.0) *
                          std::max(1 - std::abs(x - static_cast<double>(i % p.width)), 0.0);
    for (std::size_t c = 0; c < 3; ++c)
      sum[c] += weight * pixel_of(format, p, frame, own_row, i % p.width)[c];
  }
  return sum;
}

void check_camera(const Entry& entry, std::uint32_t seed) {
  Dice dice(seed);
  fb::CameraT p{.height = static_cast<std::uint16_t>(2 * dice.size(1, 3)),
                .width = static_cast<std::uint16_t>(2 * dice.size(1, 4))};
  p.rows = draw_sweeping(dice, p.height, seed < 2);
  p.columns = draw_sweeping(dice, p.width, seed < 2);
  p.is_grey = seed % 2 == 1;
  p.is_bgr = seed == 2;
  const auto frame = dice.integers<std::uint8_t>(
      measure(*entry.kernel, serialize_params(p)).inputs[0].bytes(), 0, 255);
  const auto plain = as<std::uint8_t>(
      run_everywhere({*entry.kernel, serialize_params(p), {to_bytes(frame)}}).output);
  const std::size_t channels = p.is_grey ? 1 : 3;
  double worst = 0;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const Colour rgb = sample_of(entry.function, p, frame, i / channels / p.columns.count(),
                                 i / channels % p.columns.count());
    const double expected = p.is_grey ? 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]
                                      : rgb[p.is_bgr ? 2 - i % 3 : i % 3];
    worst = std::max(worst, std::abs(plain[i] - expected));
  }
  CHECK(worst < 1.25);

  if (seed > 1) return;
  p.has_tables = true;
  const auto tables = dice.integers<std::uint8_t>(256 * channels, 0, 255);
  std::vector<std::uint8_t> mapped = plain;
  for (std::size_t i = 0; i < plain.size(); ++i) mapped[i] = tables[i % channels * 256 + plain[i]];
  CHECK(run_everywhere({*entry.kernel, serialize_params(p), {to_bytes(frame), to_bytes(tables)}})
            .output == to_bytes(mapped));
}

TEST_CASE("each format is converted, resized and looked up") {
  for (const Entry& entry : all_entries()) {
    for (std::uint32_t seed = 0; entry.family == "camera" && seed < 5; ++seed) {
      INFO(std::string(entry.function), " seed ", seed);
      check_camera(entry, seed);
    }
  }
}

TEST_CASE("a crop that leaves the frame does not open") {
  Footprint footprint;
  const auto opens = [&](const Kernel& kernel, fb::Sweeping columns) {
    return kernel.measure(
        serialize_params(
            fb::CameraT{.height = 2, .width = 3, .rows = {1, 0, 0, 0, 1}, .columns = columns}),
        footprint);
  };
  CHECK(opens(kernels::camera_gray, {1, 0, 0, 0, 2}));
  CHECK_FALSE(opens(kernels::camera_yuyv, {1, 0, 0, 0, 2}));
  for (const fb::Sweeping columns : {fb::Sweeping{1, 0, 0, 0, 3},
                                     {1, 0, 0, 2, 1},
                                     {3, 0, 1 << 30, 0, 2},
                                     {1, INT32_MAX, 0, 0, 2}})
    CHECK_FALSE(opens(kernels::camera_gray, columns));
}

}  // namespace
}  // namespace ingot::testing
