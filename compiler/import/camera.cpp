// Builds the nodes that convert a camera's uint8 pixels to the float image that a model expects.
#include "compiler/import/camera.h"

#include <algorithm>
#include <cmath>

#include "compiler/ops/ops.h"

namespace ingot {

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

Value add_camera(Graph& graph, const std::string& name, const std::string& alias,
                 const TensorType& image, const PixelScaling& scaling) {
  require(image.element == Type::kFloat32, "--camera needs a float32 image, and it is {}",
          to_string(image.element));
  const bool must_turn = has_channels_first(image.shape);
  Shape shape = image.shape;
  if (must_turn) std::rotate(shape.end() - 3, shape.end() - 2, shape.end());
  const Value x = scale_pixels(graph.add_input(name, {Type::kUint8, shape}, alias), scaling);
  if (!must_turn) return x;
  return transpose(x, shape.size() == 4 ? AxisList{0, 3, 1, 2} : AxisList{2, 0, 1});
}

}  // namespace ingot
