// Builds the nodes that convert a camera's pixels to the image that a model expects. For a
// quantised model they are float arithmetic too, which the pass `tabulate_pixels` turns into
// tables.
#include "compiler/import/camera.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "compiler/ops/ops.h"
#include "host/front_ends.h"

namespace ingot {
namespace {

// Adds the input for a frame, and returns it as uint8 of the channels-last `shape`.
Value add_frame(Graph& graph, const std::string& name, const std::string& alias, const Shape& shape,
                const CameraOptions& camera) {
  const Shape image = with_rank(shape, 4);
  require(image[0] == 1 && (image[3] == 1 || image[3] == 3),
          "--pixels, --frame and --bgr need one image of 1 or 3 channels, and it is {}",
          to_string(shape));
  const std::string wanted = !camera.pixels.empty() ? camera.pixels
                             : image[3] == 1        ? "gray"
                                                    : "rgb888";
  const auto* format = std::ranges::find(kPixelFormats, wanted);
  require(format != kPixelFormats.end(), "there is no pixel format '{}'; choose one of {}", wanted,
          fmt::join(kPixelFormats, ", "));
  const auto [height, width] = camera.frame.value_or(std::array{image[1], image[2]});
  const Value frame = graph.add_input(name, frame_type(*format, height, width), alias);
  const auto [top, left, rows, columns] =
      camera.crop.value_or(std::array<std::int64_t, 4>{0, 0, height, width});
  require(top >= 0 && left >= 0 && rows >= 1 && columns >= 1 && rows <= height - top &&
              columns <= width - left,
          "the crop {},{},{},{} does not lie within the frame of {}x{}", left, top, columns, rows,
          width, height);

  const Shape size{image[1], image[2]};
  frame_type("gray", size[0], size[1]);  // Checks the size.
  const Shape kept =
      camera.fit == Fit::kCrop ? largest_within({rows, columns}, size) : Shape{rows, columns};
  const Shape inner = camera.fit == Fit::kPad ? largest_within(size, kept) : size;
  const std::array axes{PixelAxis{height, top + (rows - kept[0]) / 2, kept[0], inner[0]},
                        PixelAxis{width, left + (columns - kept[1]) / 2, kept[1], inner[1]}};
  Shape before(4), after(4);
  CameraFacts facts{wanted};
  for (const std::size_t axis : {0U, 1U}) {
    before[axis + 1] = (size[axis] - inner[axis]) / 2;
    after[axis + 1] = size[axis] - inner[axis] - before[axis + 1];
    const double scale = static_cast<double>(kept[axis]) / static_cast<double>(inner[axis]);
    facts.axes.at(axis) = {
        axes.at(axis).extent, size[axis],
        static_cast<double>(axes.at(axis).first) - scale * static_cast<double>(before[axis + 1]),
        scale * static_cast<double>(size[axis])};
  }
  graph.remarks().metadata.insert(facts.to_metadata(name));
  if (camera.frame) graph.remarks().external.insert(name);
  if (kept != Shape{rows, columns}) {
    graph.remarks().notes.push_back(
        fmt::format("the model sees the middle {}x{} of {}x{} pixels; --resize has other choices",
                    kept[1], kept[0], columns, rows));
  }
  const Value pixels =
      convert_pixels(frame, {*format, axes[0], axes[1], image[3] == 1, camera.is_bgr});
  return reshape(pad(pixels, before, after, scalar(pixels, 0)), shape);
}

// Returns the least and the most that a quantised type of 8 or 16 bits stands for.
std::array<double, 2> real_range_of(const TensorType& type) {
  const TensorType held = as_signed(type);
  const auto [scale, zero_point] = scale_of(held);
  const double half = held.element == Type::kInt8 ? 128 : 32768;
  return {scale * (-half - zero_point), scale * (half - 1 - zero_point)};
}

// Returns the usual scaling of pixels that fills the range of a quantised input.
PixelScaling infer_scaling(const TensorType& image, Graph& graph) {
  const std::array<double, 2> range = real_range_of(image);
  const double low = range[0], high = range[1];
  constexpr std::array<std::array<double, 2>, 5> kUsual{
      {{0, 255}, {128, 128}, {127.5, 127.5}, {0, 1}, {128, 1}}};
  const auto misfit = [&](const std::array<double, 2>& usual) {
    return std::abs(-usual[0] / usual[1] - low) + std::abs((255 - usual[0]) / usual[1] - high);
  };
  const auto [mean, divisor] = std::ranges::min(kUsual, {}, misfit);
  require(
      misfit({mean, divisor}) <= (high - low) / 10,
      "it is quantised from {:.4g} to {:.4g}, which is no usual range of pixels; give --mean and "
      "--scale as the model was trained",
      low, high);
  graph.remarks().notes.push_back(fmt::format(
      "the camera's input is quantised from {:.4g} to {:.4g}, so it gets --mean {} --scale 1/{}",
      low, high, mean, divisor));
  return {{mean}, {1 / divisor}};
}

// Throws if most pixels would saturate a quantised input, or if all would take few of its values.
void check_scaling_suits(const TensorType& image, const PixelScaling& scaling) {
  const auto [low, high] = real_range_of(image);
  const double black = (0 - scaling.mean[0]) * scaling.scale[0];
  const auto [darkest, lightest] = std::minmax({black, black + 255 * scaling.scale[0]});
  const double shared = std::min(lightest, high) - std::max(darkest, low);
  require(shared >= (lightest - darkest) / 4 && shared >= (high - low) / 8,
          "--mean and --scale give {:.4g} to {:.4g}, but it is quantised from {:.4g} to {:.4g}",
          darkest, lightest, low, high);
}

Value to_model_type(Value pixels, const TensorType& image,
                    const std::optional<PixelScaling>& stated) {
  if (image.element == Type::kFloat32) return scale_pixels(pixels, stated.value_or(PixelScaling()));
  if (!image.quantization) {
    require(image.element == Type::kUint8,
            "--camera needs a float32, uint8 or quantised image, and it is {}",
            to_string(image.element));
    require(!stated, "it takes raw pixels, so leave out --mean and --scale");
    return pixels;
  }
  const Value real = scale_pixels(pixels, stated ? *stated : infer_scaling(image, *pixels->graph));
  if (stated) check_scaling_suits(image, *stated);
  return quantize(real, image.element, quantization_of(image), fn::kQuantizeEven);
}

}  // namespace

bool has_channels_first(const Shape& image) {
  constexpr std::int64_t kMostChannels = 4;
  require(image.size() == 3 || image.size() == 4, "its shape {} is not that of an image",
          to_string(image));
  const std::int64_t first = image[image.size() - 3];
  require(std::min(first, image.back()) <= kMostChannels,
          "its shape {} has no axis of 1 to 4 channels", to_string(image));
  return first <= image.back();
}

Value scale_pixels(Value pixels, const PixelScaling& scaling) {
  const auto constant = [&](const std::vector<double>& numbers, std::string_view what) {
    require(numbers.size() == 1 || std::ssize(numbers) == pixels->shape().back(),
            "the {} has {} numbers, and the image {} channels", what, numbers.size(),
            pixels->shape().back());
    require(
        std::ranges::all_of(numbers, [](double x) { return std::isfinite(static_cast<float>(x)); }),
        "the {} is not finite", what);
    return pixels->graph->add_constant(
        Tensor::from_numbers(Type::kFloat32, {std::ssize(numbers)}, numbers));
  };
  Value x = cast(pixels, Type::kFloat32);
  if (const Value mean = constant(scaling.mean, "mean"); uniform_value(mean) != 0.0)
    x = subtract(x, mean);
  if (const Value scale = constant(scaling.scale, "scale"); uniform_value(scale) != 1.0)
    x = multiply(x, scale);
  return x;
}

Shape largest_within(const Shape& room, const Shape& like) {
  const auto scaled = [&](std::size_t axis) {
    return std::clamp<std::int64_t>(
        (room[1 - axis] * like[axis] + like[1 - axis] / 2) / like[1 - axis], 1, room[axis]);
  };
  return {scaled(0), scaled(1)};
}

void fit_scaling(CameraOptions& camera, const TensorType& quantized, Graph& graph) {
  if (camera.scaling) return check_scaling_suits(quantized, *camera.scaling);
  // The default scaling suits this range, which calibration on dark pictures may have shortened.
  const auto [low, high] = real_range_of(quantized);
  if (low < -0.1 || high < 0.5 || high > 1.1) camera.scaling = infer_scaling(quantized, graph);
}

Value add_camera(Graph& graph, const std::string& name, const std::string& alias,
                 const TensorType& image, const CameraOptions& camera) {
  const bool must_turn = has_channels_first(image.shape);
  Shape shape = image.shape;
  if (must_turn) std::rotate(shape.end() - 3, shape.end() - 2, shape.end());
  const bool converts = !camera.pixels.empty() || camera.frame || camera.crop || camera.is_bgr;
  const Value pixels = converts ? add_frame(graph, name, alias, shape, camera)
                                : graph.add_input(name, {Type::kUint8, shape}, alias);
  const Value x = to_model_type(pixels, image, camera.scaling);
  if (!must_turn) return x;
  return transpose(x, shape.size() == 4 ? AxisList{0, 3, 1, 2} : AxisList{2, 0, 1});
}

}  // namespace ingot
