// Encodes a picture in a camera's pixel formats.
#include "tools/files/frame.h"

#include <cmath>

#include "compiler/ops/pixels.h"
#include "tools/files/plan_file.h"

namespace ingot::tools {
namespace {

// An input of plain pixels with the size of a camera's frame.
struct PlainFrame {
  PlainFrame(const TensorInfo& input, const CameraFacts& camera)
      : shape{static_cast<std::uint32_t>(camera.axes[0].frame),
              static_cast<std::uint32_t>(camera.axes[1].frame), camera.pixels == "gray" ? 1U : 3U},
        name(input.name) {
    require(frame_type(camera.pixels, camera.axes[0].frame, camera.axes[1].frame).shape ==
                shape_of(input),
            "the plan's description of its camera is damaged");
  }
  TensorInfo port() const { return {.name = name, .type = Type::kUint8, .shape = shape}; }

  std::array<std::uint32_t, 3> shape;
  std::string_view name;
};

std::uint16_t to_rgb565(std::span<const std::uint8_t> rgb, bool is_swapped) {
  const auto narrowed = [](int value, int most) { return (value * most + 127) / 255; };
  const int bits = narrowed(rgb[0], 31) << 11 | narrowed(rgb[1], 63) << 5 | narrowed(rgb[2], 31);
  return static_cast<std::uint16_t>(is_swapped ? bits << 8 | bits >> 8 : bits);
}

// Each U and V is the mean over a block of `block_rows` x 2 pixels, in the limited range of BT.601.
std::vector<std::uint8_t> to_yuv(std::span<const std::uint8_t> rgb, std::size_t width,
                                 std::size_t block_rows) {
  const std::size_t pixels = rgb.size() / 3;
  std::vector<double> luma(pixels), chroma(pixels / block_rows, 128);
  for (std::size_t i = 0; i < pixels; ++i) {
    const double y = 0.299 * rgb[3 * i] + 0.587 * rgb[3 * i + 1] + 0.114 * rgb[3 * i + 2];
    const std::size_t block = i / width / block_rows * width + i % width / 2 * 2;
    const double share = 224.0 / 255 / static_cast<double>(2 * block_rows);
    luma[i] = 16 + y * 219 / 255;
    chroma[block] += share * (rgb[3 * i + 2] - y) / 1.772;
    chroma[block + 1] += share * (rgb[3 * i] - y) / 1.402;
  }
  std::vector<std::uint8_t> bytes(luma.size() + chroma.size());
  const bool is_planar = block_rows == 2;
  for (std::size_t i = 0; i < luma.size(); ++i)
    bytes[is_planar ? i : 2 * i] = static_cast<std::uint8_t>(std::lround(luma[i]));
  for (std::size_t i = 0; i < chroma.size(); ++i)
    bytes[is_planar ? pixels + i : 2 * i + 1] = static_cast<std::uint8_t>(std::lround(chroma[i]));
  return bytes;
}

}  // namespace

Tensor parse_frame(std::span<const std::byte> file, const TensorInfo& input,
                   const CameraFacts& camera, const ImageOptions& options, Notes& notes) {
  require(!options.is_bgr, "the plan takes a camera's frame, so --bgr belongs to `ingot compile`");
  const PlainFrame plain(input, camera);
  const std::vector<std::uint8_t> rgb =
      parse_image(file, plain.port(), options, notes).to_vector<std::uint8_t>();
  if (camera.pixels == "yuyv" || camera.pixels == "nv12")
    return Tensor::of(shape_of(input),
                      to_yuv(rgb, plain.shape[1], camera.pixels == "nv12" ? 2 : 1));
  if (input.type == Type::kUint8) return Tensor::of(shape_of(input), rgb);
  std::vector<std::uint16_t> words;
  for (std::size_t at = 0; at < rgb.size(); at += 3)
    words.push_back(to_rgb565(std::span(rgb).subspan(at, 3), camera.pixels == "rgb565be"));
  return Tensor::of(shape_of(input), words);
}

Picture locate_image(std::span<const std::byte> file, const TensorInfo& input,
                     const CameraFacts& camera, const ImageOptions& options) {
  Picture picture = parse_picture(file, PlainFrame(input, camera).port(), options);
  for (const std::size_t i : {0U, 1U}) {
    const CameraFacts::Axis& axis = camera.axes.at(i);
    const double scale =
        (picture.end.at(i) - picture.begin.at(i)) / static_cast<double>(axis.frame);
    picture.begin.at(i) += scale * axis.begin;
    picture.end.at(i) = picture.begin.at(i) + scale * axis.extent;
    picture.input.at(i) = static_cast<double>(axis.image);
  }
  return picture;
}

}  // namespace ingot::tools
