// The pixel formats. Each is a struct that points into one row of a frame, and reads its pixels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace ingot::kernels::camera {

struct Rgb {
  std::uint32_t red;
  std::uint32_t green;
  std::uint32_t blue;
};

// `half_bytes` is twice the size of a pixel. The formats that share their colour between pixels
// need an even number of columns, or of rows too.
struct Layout {
  std::uint8_t element_bytes;
  std::uint8_t half_bytes;
  bool pairs_columns = false;
  bool pairs_rows = false;
};

struct Frame {
  const std::byte* start;
  std::size_t height;
  std::size_t width;

  template <typename T = std::uint8_t>
  const T* at(std::size_t element) const {
    return reinterpret_cast<const T*>(start) + element;
  }
};

inline Rgb from_yuv(std::int32_t y, std::int32_t u, std::int32_t v) {
  const std::int32_t luma = 76309 * (std::max<std::int32_t>(y, 16) - 16) + (1 << 15);
  const auto finish = [luma](std::int32_t chroma) {
    return static_cast<std::uint32_t>(std::clamp<std::int32_t>((luma + chroma) >> 16, 0, 255));
  };
  return {finish(104597 * (v - 128)), finish(-25675 * (u - 128) - 53279 * (v - 128)),
          finish(132201 * (u - 128))};
}

struct Rgb888 {
  static constexpr Layout kLayout{1, 6};
  Rgb888(const Frame& frame, std::size_t y) : row(frame.at(3 * y * frame.width)) {}
  Rgb operator[](std::size_t x) const { return {row[3 * x], row[3 * x + 1], row[3 * x + 2]}; }

  const std::uint8_t* row;
};

template <bool kIsSwapped>
struct Rgb565 {
  static constexpr Layout kLayout{2, 4};
  Rgb565(const Frame& frame, std::size_t y) : row(frame.at<std::uint16_t>(y * frame.width)) {}
  Rgb operator[](std::size_t x) const {
    const std::uint32_t bits = kIsSwapped ? __builtin_bswap16(row[x]) : row[x];
    return {(bits >> 11) * 33 >> 2, (bits >> 5 & 63) * 65 >> 4, (bits & 31) * 33 >> 2};
  }

  const std::uint16_t* row;
};

struct Gray {
  static constexpr Layout kLayout{1, 2};
  Gray(const Frame& frame, std::size_t y) : row(frame.at(y * frame.width)) {}
  Rgb operator[](std::size_t x) const { return {row[x], row[x], row[x]}; }

  const std::uint8_t* row;
};

// Two pixels are Y0 U Y1 V.
struct Yuyv {
  static constexpr Layout kLayout{1, 4, true};
  Yuyv(const Frame& frame, std::size_t y) : row(frame.at(2 * y * frame.width)) {}
  Rgb operator[](std::size_t x) const {
    return from_yuv(row[2 * x], row[x / 2 * 4 + 1], row[x / 2 * 4 + 3]);
  }

  const std::uint8_t* row;
};

// A plane of Y is followed by one of U V pairs, each for two by two pixels.
struct Nv12 {
  static constexpr Layout kLayout{1, 3, true, true};
  Nv12(const Frame& frame, std::size_t y)
      : row(frame.at(y * frame.width)), colours(frame.at((frame.height + y / 2) * frame.width)) {}
  Rgb operator[](std::size_t x) const {
    return from_yuv(row[x], colours[x / 2 * 2], colours[x | 1]);
  }

  const std::uint8_t* row;
  const std::uint8_t* colours;
};

}  // namespace ingot::kernels::camera
