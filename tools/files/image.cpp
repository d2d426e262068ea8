// Decodes, orients, resizes and scales images. stb decodes and resamples, and the other operations
// run by constant folding in a compiler `Graph`.
#include "tools/files/image.h"

#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>

#include "compiler/import/camera.h"
#include "compiler/ops/ops.h"
#include "compiler/program/evaluate.h"
#include "tools/files/plan_file.h"

namespace ingot::tools {
namespace {

constexpr std::int64_t kMostPixels = std::int64_t{1} << 27;

std::string_view text_of(std::span<const std::byte> file) {
  return {reinterpret_cast<const char*>(file.data()), file.size()};
}

std::size_t number_at(std::string_view bytes, std::size_t at, std::size_t count,
                      bool is_big_endian = true) {
  std::size_t value = 0;
  for (std::size_t i = 0; i < count && at + count <= bytes.size(); ++i)
    value =
        value << 8 | static_cast<unsigned char>(bytes[at + (is_big_endian ? i : count - 1 - i)]);
  return value;
}

// Returns `file` from the start of its EXIF data to its end, or an empty view if there is no EXIF
// data. A PNG stores that data in a chunk, and a JPEG in a segment.
std::string_view exif_of(std::string_view file) {
  if (file.starts_with("\x89PNG")) {
    for (std::size_t at = 8; at + 12 < file.size(); at += 12 + number_at(file, at, 4)) {
      if (file.substr(at + 4, 4) == "eXIf") return file.substr(at + 8);
    }
  }
  for (std::size_t at = 2; at + 10 < file.size() && file[at] == '\xFF';
       at += 2 + number_at(file, at + 2, 2)) {
    if (file[at + 1] == '\xE1' && file.substr(at + 4, 4) == "Exif") return file.substr(at + 10);
  }
  return {};
}

// Returns the EXIF orientation (tag 0x112), where 1 means upright. A camera stores pixels in its
// sensor's orientation, and this tag says how to turn them.
std::size_t orientation_of(std::string_view file) {
  const std::string_view exif = exif_of(file);
  const auto read = [&](std::size_t from, std::size_t count) {
    return number_at(exif, from, count, exif.starts_with('M'));
  };
  const std::size_t directory = read(4, 4);
  for (std::size_t i = 0; i < read(directory, 2); ++i) {
    if (read(directory + 2 + 12 * i, 2) == 0x112) return read(directory + 2 + 12 * i + 8, 2);
  }
  return 1;
}

// Rotates and mirrors `image` as the EXIF `orientation` requires. Here and in the functions below,
// an image is a uint8 or uint16 graph constant of shape [rows, columns, channels].
Value upright(Value image, std::size_t orientation) {
  const auto mirror = [&](std::size_t axis) {
    image = slice(image, axis, image->shape()[axis] - 1, image->shape()[axis], -1);
  };
  if (orientation < 2 || orientation > 8) return image;
  if (orientation > 4) image = transpose(image, AxisList{1, 0, 2});
  if (orientation % 4 >= 2) mirror(1);
  if (orientation % 4 == 3 || orientation % 4 == 0) mirror(0);
  return image;
}

// Composites pixels whose last channel is alpha onto the background colour, which makes them all
// opaque. Returns whether any pixel was at least partly transparent.
template <typename Sample>
bool lay_on_background(std::span<Sample> samples, std::size_t channels,
                       std::optional<Background> background) {
  constexpr std::uint64_t kWhite = std::numeric_limits<Sample>::max();
  const std::uint64_t behind = background == Background::kBlack ? 0 : kWhite;
  bool is_transparent = false;
  Sample darkest = kWhite;
  for (std::size_t at = 0; at < samples.size(); at += channels) {
    const std::uint64_t alpha = std::exchange(samples[at + channels - 1], Sample{kWhite});
    is_transparent |= alpha != kWhite;
    for (Sample& sample : samples.subspan(at, channels - 1)) {
      sample =
          static_cast<Sample>((sample * alpha + behind * (kWhite - alpha) + kWhite / 2) / kWhite);
      darkest = std::min(darkest, sample);
    }
  }
  require(
      background || !is_transparent || darkest < kWhite * 3 / 4,
      "it is transparent, and what it shows is so light that it would vanish on white; say what "
      "lies behind it with --background black or --background white");
  return is_transparent;
}

// Decodes `file` with the stb function `load` into a tensor of [rows, columns, `channels`]. The
// channels are either grey or red, green and blue, followed by alpha if `channels` is even.
template <typename Sample, typename Load>
Tensor decode_with(Load load, std::span<const std::byte> file, int channels,
                   std::optional<Background> background, Notes& notes) {
  const auto* data = reinterpret_cast<const stbi_uc*>(file.data());
  const auto size = static_cast<int>(file.size());
  int width = 0;
  int height = 0;
  int stored = 0;
  const auto check = [](bool succeeded) {
    if (!succeeded)
      fail("the image is damaged, or of a kind that is not supported ({})", stbi_failure_reason());
  };
  check(stbi_info_from_memory(data, size, &width, &height, &stored) != 0);
  require(std::int64_t{width} * height <= kMostPixels, "it has {} x {} pixels, and the most is {}",
          width, height, kMostPixels);
  // Always decode with alpha, since a PNG with no alpha channel may still name a transparent
  // colour.
  const int with_alpha = channels + channels % 2;
  const std::unique_ptr<Sample, void (*)(void*)> pixels(
      load(data, size, &width, &height, &stored, with_alpha), stbi_image_free);
  check(pixels != nullptr);
  if (stored >= 3 && channels < 3) notes.emplace_back("its colours are turned to grey");
  const auto stride = static_cast<std::size_t>(with_alpha);
  const std::span all(pixels.get(), static_cast<std::size_t>(width * height) * stride);
  if ((background || channels != with_alpha) && lay_on_background(all, stride, background) &&
      !background)
    notes.emplace_back("it is transparent, and is laid on white");
  std::size_t kept = 0;
  for (std::size_t at = 0; at < all.size(); at += stride) {
    for (const Sample sample : all.subspan(at, static_cast<std::size_t>(channels)))
      all[kept++] = sample;
  }
  return {type_of<Sample>(), {height, width, channels}, to_bytes(all.first(kept))};
}

// Decodes an image. A 16-bit image gives uint16 samples, unless `gives_bytes` asks for uint8.
Tensor decode(std::span<const std::byte> file, int channels, bool gives_bytes,
              std::optional<Background> background, Notes& notes) {
  const bool is_deep = stbi_is_16_bit_from_memory(reinterpret_cast<const stbi_uc*>(file.data()),
                                                  static_cast<int>(file.size())) != 0;
  if (is_deep && !gives_bytes)
    return decode_with<std::uint16_t>(stbi_load_16_from_memory, file, channels, background, notes);
  if (is_deep) notes.emplace_back("its 16 bits are cut to the 8 that the input holds");
  return decode_with<std::uint8_t>(stbi_load_from_memory, file, channels, background, notes);
}

// Resamples `image` to `rows` x `columns` with the stb function `resize`. Colours are weighted by
// their alpha, so that the colours of transparent pixels do not bleed into their neighbours.
template <typename Sample, typename Function>
Value stretched_with(Function resize, Value image, std::int64_t rows, std::int64_t columns) {
  const Shape& from = image->shape();
  std::vector<Sample> pixels(static_cast<std::size_t>(rows * columns * from[2]));
  const auto narrow = [](std::int64_t extent) { return static_cast<int>(extent); };
  const int alpha = from[2] % 2 == 0 ? narrow(from[2]) - 1 : STBIR_ALPHA_CHANNEL_NONE;
  require(
      resize(reinterpret_cast<const Sample*>(image->data->data()), narrow(from[1]), narrow(from[0]),
             0, pixels.data(), narrow(columns), narrow(rows), 0, narrow(from[2]), alpha, 0,
             STBIR_EDGE_CLAMP, STBIR_FILTER_DEFAULT, STBIR_COLORSPACE_LINEAR, nullptr) != 0,
      "it cannot be resized");
  return image->graph->add_constant(Tensor::of({rows, columns, from[2]}, pixels));
}

Value stretched(Value image, std::int64_t rows, std::int64_t columns) {
  if (image->shape()[0] == rows && image->shape()[1] == columns) return image;
  return image->element() == Type::kUint8
             ? stretched_with<std::uint8_t>(stbir_resize_uint8_generic, image, rows, columns)
             : stretched_with<std::uint16_t>(stbir_resize_uint16_generic, image, rows, columns);
}

Value resized(Value image, const Shape& size, std::optional<Fit> how) {
  const Shape& from = image->shape();
  require(how || (from[0] == size[0] && from[1] == size[1]),
          "it is {} wide and {} high, and the input {} and {}; give --resize stretch, crop or pad",
          from[1], from[0], size[1], size[0]);
  if (how == Fit::kCrop) {
    const Shape kept = largest_within(from, size);
    for (const std::size_t axis : {0U, 1U})
      image = slice(image, axis, (from[axis] - kept[axis]) / 2, kept[axis]);
  }
  const Shape inner = how == Fit::kPad ? largest_within(size, from) : size;
  const Shape before{(size[0] - inner[0]) / 2, (size[1] - inner[1]) / 2, 0};
  const Shape after{size[0] - inner[0] - before[0], size[1] - inner[1] - before[1], 0};
  return pad(stretched(image, inner[0], inner[1]), before, after, scalar(image, 0));
}

}  // namespace

bool is_image(std::span<const std::byte> file) {
  return text_of(file).starts_with("\x89PNG\r\n") || text_of(file).starts_with("\xFF\xD8\xFF");
}

Tensor parse_image(std::span<const std::byte> file, const TensorInfo& input,
                   const ImageOptions& options, Notes& notes) {
  check_scale_is_needed(input, options.scaling);
  const Shape shape = shape_of(input);
  // The input for a grey image may have no channel axis. A leading axis of one then serves as the
  // channel axis, even if the model means it as a batch axis.
  Shape whole = shape.size() == 2 ? with_rank(shape, 3) : shape;
  require(whole.size() == 3 || (whole.size() == 4 && whole[0] == 1),
          "the input's shape {} is not that of one image", to_string(shape));
  require(count_elements(whole) != 0, "the input is empty");
  whole.erase(whole.begin(), whole.end() - 3);
  const bool is_planar = has_channels_first(whole);
  if (is_planar) std::rotate(whole.begin(), whole.begin() + 1, whole.end());
  const std::int64_t channels = whole[2];

  const bool is_scaled = !options.scaling.scale.empty();
  Graph graph(evaluate);
  Tensor pixels = decode(file, static_cast<int>(channels), !is_scaled && input.type == Type::kUint8,
                         options.background, notes);
  graph.allowance().grant_for(pixels.bytes.size());
  Value image = upright(graph.add_constant(std::move(pixels)), orientation_of(text_of(file)));
  image = resized(image, whole, options.resize);
  if (options.is_bgr && channels >= 3)
    image = pick(image, 2, channels == 3 ? Shape{2, 1, 0} : Shape{2, 1, 0, 3});
  if (is_scaled) {
    const bool is_deep = image->element() == Type::kUint16;
    image =
        scale_pixels(image, is_deep ? for_16_bits(options.scaling) : for_bytes(options.scaling));
    check_suits_quantization(input, image->tensor(), options.scaling);
  }
  return reshape(is_planar ? transpose(image, AxisList{2, 0, 1}) : image, shape)->tensor();
}

Picture parse_picture(std::span<const std::byte> file, const TensorInfo& input,
                      const ImageOptions& options) {
  Shape size = with_rank(shape_of(input), 3);
  size.erase(size.begin(), size.end() - 3);
  if (has_channels_first(size)) std::rotate(size.begin(), size.begin() + 1, size.end());
  Notes ignored;
  Tensor pixels = decode(file, 3, true, options.background, ignored);
  Graph graph(evaluate);
  graph.allowance().grant_for(pixels.bytes.size());
  Picture picture{
      upright(graph.add_constant(std::move(pixels)), orientation_of(text_of(file)))->tensor()};
  const Shape& from = picture.pixels.shape;
  const Shape kept = options.resize == Fit::kCrop ? largest_within(from, size) : from;
  const Shape inner = options.resize == Fit::kPad ? largest_within(size, from) : size;
  for (const std::size_t axis : {0U, 1U}) {
    const double scale = static_cast<double>(kept[axis]) / static_cast<double>(inner[axis]);
    const std::int64_t cut = (from[axis] - kept[axis]) / 2;
    const std::int64_t bar = (size[axis] - inner[axis]) / 2;
    picture.input.at(axis) = static_cast<double>(size[axis]);
    picture.begin.at(axis) = static_cast<double>(cut) - static_cast<double>(bar) * scale;
    picture.end.at(axis) = picture.begin.at(axis) + picture.input.at(axis) * scale;
  }
  return picture;
}

}  // namespace ingot::tools
