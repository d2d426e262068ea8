#include "tools/files/image.h"

#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>

#include <algorithm>
#include <memory>

#include "compiler/graph/build_image.h"
#include "compiler/import/camera.h"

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

// From its start to the file's end. It is a chunk of a PNG, or a segment of a JPEG.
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

// A camera stores its pixels as the sensor lay, and how to turn them in EXIF's tag 0x112. One is
// upright.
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

// Images here are uint8 constants of [rows, columns, channels].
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

Value decode(Graph& graph, std::span<const std::byte> file, int channels, Notes& notes) {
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
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(data, size, &width, &height, &stored, channels), stbi_image_free);
  check(pixels != nullptr);
  if (stored >= 3 && channels < 3) notes.emplace_back("its colours are turned to grey");
  if (stored % 2 == 0 && channels % 2 != 0) notes.emplace_back("its transparency is dropped");
  if (stbi_is_16_bit_from_memory(data, size) != 0) notes.emplace_back("its 16 bits are cut to 8");
  const Shape shape{height, width, channels};
  const std::span all(pixels.get(), static_cast<std::size_t>(count_elements(shape)));
  return upright(graph.add_constant({Type::kUint8, shape, to_bytes(all)}),
                 orientation_of(text_of(file)));
}

Value stretched(Value image, std::int64_t rows, std::int64_t columns) {
  const Shape& from = image->shape();
  if (from[0] == rows && from[1] == columns) return image;
  std::vector<std::uint8_t> pixels(static_cast<std::size_t>(rows * columns * from[2]));
  const auto narrow = [](std::int64_t extent) { return static_cast<int>(extent); };
  require(stbir_resize_uint8(reinterpret_cast<const unsigned char*>(image->data->data()),
                             narrow(from[1]), narrow(from[0]), 0, pixels.data(), narrow(columns),
                             narrow(rows), 0, narrow(from[2])) != 0,
          "it cannot be resized");
  return image->graph->add_constant(Tensor::of({rows, columns, from[2]}, pixels));
}

// The largest size within `room` that has the proportions of `like`.
Shape largest_within(const Shape& room, const Shape& like) {
  const auto scaled = [&](std::size_t axis) {
    return std::clamp<std::int64_t>(
        (room[1 - axis] * like[axis] + like[1 - axis] / 2) / like[1 - axis], 1, room[axis]);
  };
  return {scaled(0), scaled(1)};
}

Value resized(Value image, const Shape& size, std::optional<Resize> how) {
  const Shape& from = image->shape();
  require(how || (from[0] == size[0] && from[1] == size[1]),
          "it is {} wide and {} high, and the input {} and {}; give --resize stretch, crop or pad",
          from[1], from[0], size[1], size[0]);
  if (how == Resize::kCrop) {
    const Shape kept = largest_within(from, size);
    for (const std::size_t axis : {0U, 1U})
      image = slice(image, axis, (from[axis] - kept[axis]) / 2, kept[axis]);
  }
  const Shape inner = how == Resize::kPad ? largest_within(size, from) : size;
  const Shape before{(size[0] - inner[0]) / 2, (size[1] - inner[1]) / 2, 0};
  const Shape after{size[0] - inner[0] - before[0], size[1] - inner[1] - before[1], 0};
  return pad(stretched(image, inner[0], inner[1]), before, after, scalar(image, 0));
}

}  // namespace

bool is_image(std::span<const std::byte> file) {
  return text_of(file).starts_with("\x89PNG\r\n") || text_of(file).starts_with("\xFF\xD8\xFF");
}

Tensor parse_image(std::span<const std::byte> file, const Shape& shape, const ImageOptions& options,
                   Notes& notes) {
  // A grey image may lack the axis of its channels, and so look like a batch.
  Shape whole = shape.size() == 2 ? with_rank(shape, 3) : shape;
  require(whole.size() == 3 || (whole.size() == 4 && whole[0] == 1),
          "the input's shape {} is not that of one image", to_string(shape));
  require(count_elements(whole) != 0, "the input is empty");
  whole.erase(whole.begin(), whole.end() - 3);
  const bool is_planar = has_channels_first(whole);
  if (is_planar) std::rotate(whole.begin(), whole.begin() + 1, whole.end());
  const std::int64_t channels = whole[2];

  Graph graph;
  Value image =
      resized(decode(graph, file, static_cast<int>(channels), notes), whole, options.resize);
  if (options.is_bgr && channels >= 3)
    image = pick(image, 2, channels == 3 ? Shape{2, 1, 0} : Shape{2, 1, 0, 3});
  if (!options.scale.empty()) image = scale_pixels(image, {options.mean, options.scale});
  return reshape(is_planar ? transpose(image, AxisList{2, 0, 1}) : image, shape)->tensor();
}

}  // namespace ingot::tools
