// The conversion of a camera's frame to an image: its pixel format, a crop, bilinear resizing and a
// table for each channel, all in one step. See kernels/camera/camera.fbs.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {

// In the order of camera.comp.
inline constexpr std::array<std::string_view, 6> kPixelFormats{"rgb888", "rgb565", "rgb565be",
                                                               "gray",   "yuyv",   "nv12"};
inline constexpr std::int64_t kMostFramePixels = 1 << 14;

// One axis of a frame of `extent` pixels, of which `count` from `first` on become `outputs`.
struct PixelAxis {
  std::int64_t extent;
  std::int64_t first;
  std::int64_t count;
  std::int64_t outputs;

  static PixelAxis whole(std::int64_t extent) { return {extent, 0, extent, extent}; }
  bool operator==(const PixelAxis&) const = default;
};

namespace op {

// Turns a frame into uint8 [1, rows, columns, channels]. With tables, the result may be int8.
struct Pixels {
  std::string_view format;  // One of `kPixelFormats`.
  PixelAxis rows;
  PixelAxis columns;
  bool is_grey = false;
  bool is_bgr = false;
  // 256 bytes for each channel, or none.
  std::vector<std::uint8_t> tables;

  static constexpr std::string_view kName = "pixels";
  Attributes attributes() const { return {Function{format}}; }
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  bool operator==(const Pixels&) const = default;
};

}  // namespace op

// Returns the type of one frame. Throws if the format cannot have that size.
TensorType frame_type(std::string_view format, std::int64_t rows, std::int64_t columns);

Value convert_pixels(Value frame, op::Pixels conversion, Type result = Type::kUint8);

}  // namespace ingot
