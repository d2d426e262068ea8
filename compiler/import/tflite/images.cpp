// Imports TFLite's convolution, pooling, resizing and padding operators.
#include <algorithm>
#include <cmath>

#include "base/rounding.h"
#include "compiler/import/tflite/quantized.h"
#include "compiler/ops/ops.h"

namespace ingot::tflite {
namespace {

const Shape& image_shape(Value x) {
  require(x->rank() == 4 && x->count() != 0, "its operand of shape {} is no batch of images",
          to_string(x->shape()));
  return x->shape();
}

template <typename Options>
Window window_of(const Options& options, const Shape& image, std::int64_t rows,
                 std::int64_t columns) {
  Window window{{{rows, options.stride_h}, {columns, options.stride_w}}};
  if constexpr (requires { options.dilation_h; }) {
    window[0].dilation = options.dilation_h;
    window[1].dilation = options.dilation_w;
  }
  require(options.padding <= PaddingMode::MAX && options.padding >= PaddingMode::MIN,
          "its padding mode is unknown");
  if (options.padding == PaddingMode::SAME) {
    pad_to_same(window[0], image[1]);
    pad_to_same(window[1], image[2]);
  }
  return window;
}

// Builds the parameters of a convolution. `image` is the shape that the window slides over, which
// is the input's shape, or the output's for a transposed convolution.
template <typename Options>
op::Conv conv_of(const Call& call, const Options& options, Value x, Value weights, Value bias,
                 const Shape& image) {
  const Shape& filters = image_shape(weights);
  op::Conv conv{window_of(options, image, filters[1], filters[2]), image_shape(x)[3] / filters[3],
                bounds_of(options.activation, call.output())};
  if (x->type.quantization) {
    conv.integer = integer_product(x->type, weights->type, call.output(), 0, call.is_unsigned());
    conv.integer->rounding = rounding_of(x, bias);
  }
  return conv;
}

Outputs convolution(const Call& call) {
  const Value weights = weights_for(call, 1, call[0]->element());
  return convolve(call[0], weights, call.optional(2),
                  conv_of(call, call.options<Conv2DOptions>(), call[0], weights, call.optional(2),
                          image_shape(call[0])));
}

Outputs depthwise_convolution(const Call& call) {
  require(image_shape(call[1])[0] == 1, "its weights {} are not one filter",
          to_string(call[1]->shape()));
  const Value weights = transpose(weights_for(call, 1, call[0]->element()), AxisOrder{3, 1, 2, 0});
  return convolve(call[0], weights, call.optional(2),
                  conv_of(call, call.options<DepthwiseConv2DOptions>(), call[0], weights,
                          call.optional(2), image_shape(call[0])));
}

Outputs transposed_convolution(const Call& call) {
  const Shape shape = call.integers(0);
  require(shape.size() == 4 && std::max(shape[1], shape[2]) <= INT32_MAX &&
              std::min(shape[1], shape[2]) >= 1,
          "{} is no shape for its output", to_string(shape));
  const Value weights = weights_for(call, 1, call[2]->element());
  return convolve_transposed(call[2], weights, call.optional(3),
                             conv_of(call, call.options<TransposeConvOptions>(), call[2], weights,
                                     call.optional(3), shape),
                             shape[1], shape[2]);
}

Window pool_window(const Call& call) {
  const auto options = call.options<Pool2DOptions>();
  return window_of(options, image_shape(call[0]), options.filter_h, options.filter_w);
}

// Imports average or max pooling. Like the reference kernels, it assumes that a quantised input has
// the same scale as the output.
template <const Function& kFunction>
Outputs pooling(const Call& call) {
  op::Pool op{kFunction, pool_window(call), false,
              bounds_of(call.options<Pool2DOptions>().activation, call.output())};
  if (kFunction == fn::kMean && call[0]->type.quantization) {
    // The reference kernels round halves away from a stored value of 0. For uint8 data, which is
    // shifted to int8 here, that value is -128.
    const std::int32_t zero = call.is_unsigned() ? INT8_MIN : 0;
    op.integer = {.input_zero_point = zero, .output_zero_point = zero};
  }
  return pool(call[0], op);
}

Outputs root_mean_square(const Call& call) {
  const Value x = unquantized(call[0]);
  const Value mean = pool(multiply(x, x), {fn::kMean, pool_window(call)});
  return activate(call, elementwise(fn::kSqrt, {mean}), call.options<Pool2DOptions>().activation);
}

// Imports LOCAL_RESPONSE_NORMALIZATION. Its window slides along the channels, so the channels are
// reshaped into the rows of an image and pooled.
Outputs local_response(const Call& call) {
  const auto options = call.options<LocalResponseNormalizationOptions>();
  const Value x = unquantized(call[0]);
  const std::int64_t channels = image_shape(x)[3];
  const std::int64_t radius = std::min<std::int64_t>(options.radius, channels - 1);
  const Sweep sweep{.taps = 2 * radius + 1, .before = radius, .after = radius};
  const Value means =
      pool(reshape(multiply(x, x), {-1, channels, 1, 1}), {fn::kMean, {sweep, Sweep()}, true});
  const Value scaled = multiply(reshape(means, x->shape()),
                                scalar(x, options.alpha * static_cast<double>(sweep.taps)));
  return multiply(
      x, elementwise(fn::kPow, {add(scaled, scalar(x, options.bias)), scalar(x, -options.beta)}));
}

// Maps output positions to input positions along one axis of a resize.
struct ResizeAxis {
  template <typename Options>
  ResizeAxis(const Call& call, const Options& options, std::size_t axis)
      : input(image_shape(call[0])[axis]),
        aligns(options.align_corners),
        centres(options.half_pixel_centers) {
    const Shape sizes = call.integers(1);
    require(sizes.size() == 2 && std::ranges::min(sizes) >= 1 && std::ranges::max(sizes) <= 1 << 24,
            "{} is no size for its output", to_string(sizes));
    output = sizes[axis - 1];
  }

  // Returns the distance in the input between neighbouring outputs, as {numerator, denominator}.
  std::pair<std::int64_t, std::int64_t> ratio() const {
    return aligns && output > 1 ? std::pair(input - 1, output - 1) : std::pair(input, output);
  }
  float step() const {
    return static_cast<float>(ratio().first) / static_cast<float>(ratio().second);
  }
  std::int64_t inside(std::int64_t position) const {
    return std::clamp<std::int64_t>(position, 0, input - 1);
  }

  Shape nearest() const {
    Shape positions;
    for (std::int64_t i = 0; i < output; ++i) {
      const float x = (static_cast<float>(i) + (centres ? 0.5F : 0)) * step();
      positions.push_back(inside(std::llround(aligns ? x : std::floor(x))));
    }
    return positions;
  }

  std::vector<Blend> linear() const {
    std::vector<Blend> blends;
    for (std::int64_t i = 0; i < output; ++i) {
      const float x =
          centres ? (static_cast<float>(i) + 0.5F) * step() - 0.5F : static_cast<float>(i) * step();
      const std::int64_t low = inside(std::llround(std::floor(x)));
      blends.push_back(
          {low, inside(std::llround(std::ceil(x))), std::min(x - static_cast<float>(low), 1.0F)});
    }
    return blends;
  }

  // Returns the linear interpolation table for the int8 kernel, which computes both the step and
  // the positions in fixed point with 10 fraction bits.
  std::vector<Blend> linear_in_fixed_point() const {
    constexpr std::int64_t kOne = 1024;
    const std::int64_t stride = (kOne * ratio().first + ratio().second / 2) / ratio().second;
    std::vector<Blend> blends;
    for (std::int64_t i = 0; i < output; ++i) {
      const std::int64_t x =
          std::max<std::int64_t>(i * stride + (centres ? stride / 2 - kOne / 2 : 0), 0);
      blends.push_back(
          {inside(x / kOne), inside(divide_up(x, kOne)), static_cast<float>(x % kOne) / kOne});
    }
    return blends;
  }

  std::int64_t input;
  std::int64_t output;
  bool aligns;
  bool centres;
};

Outputs resize_nearest(const Call& call) {
  const auto options = call.options<ResizeNearestNeighborOptions>();
  const Value wider = pick(call[0], 2, ResizeAxis(call, options, 2).nearest());
  return pick(wider, 1, ResizeAxis(call, options, 1).nearest());
}

// Blends int16 pixels with weights of 10 fraction bits, and rounds halves away from zero.
Value blend_int16(Value x, const ResizeAxis& rows, const ResizeAxis& columns) {
  const auto blend = [](Value wide, std::size_t axis, const ResizeAxis& along) {
    Shape lows;
    Shape highs;
    std::vector<double> weights;
    for (const auto& [low, high, weight] : along.linear_in_fixed_point()) {
      lows.push_back(low);
      highs.push_back(high);
      weights.push_back(1024 * weight);
    }
    Shape shape(4 - axis, 1);
    shape[0] = along.output;
    const Value shares =
        wide->graph->add_constant(Tensor::from_numbers(wide->element(), shape, weights));
    return add(multiply(pick(wide, axis, lows), subtract(scalar(wide, 1024), shares)),
               multiply(pick(wide, axis, highs), shares));
  };
  const Value sums = blend(cast(blend(cast(x, Type::kInt32), 2, columns), Type::kInt64), 1, rows);
  const Value lowered = add(sums, elementwise(fn::kShiftRight, {sums, scalar(sums, 63)}));
  return cast(elementwise(fn::kShiftRight, {add(lowered, scalar(sums, 1 << 19)), scalar(sums, 20)}),
              Type::kInt16);
}

Outputs resize_bilinear(const Call& call) {
  using enum op::Resize::Rounding;
  const auto options = call.options<ResizeBilinearOptions>();
  require(!options.align_corners || !options.half_pixel_centers,
          "it has both align_corners and half_pixel_centers");
  const ResizeAxis rows(call, options, 1);
  const ResizeAxis columns(call, options, 2);
  if (call[0]->element() == Type::kInt16) return blend_int16(call[0], rows, columns);
  if (call.is_unsigned())
    return resize(call[0], {rows.linear(), columns.linear(), {{kHalfUp, INT8_MIN, INT8_MIN}}});
  if (call[0]->element() == Type::kInt8)
    return resize(call[0],
                  {rows.linear_in_fixed_point(), columns.linear_in_fixed_point(), {{kFixedPoint}}});
  return resize(call[0], {rows.linear(), columns.linear()});
}

// Returns the padding before and after each axis. The call's input `index` holds a [before, after]
// pair for each axis from axis `first` onwards.
std::pair<Shape, Shape> padding_of(const Call& call, std::size_t index, std::size_t first = 0) {
  const Shape pairs = call.integers(index);
  const std::size_t rank = call[0]->rank();
  require(pairs.size() % 2 == 0 && first + pairs.size() / 2 <= rank &&
              (first != 0 || pairs.size() == 2 * rank) &&
              std::ranges::none_of(pairs, [](std::int64_t amount) { return amount < 0; }),
          "the padding {} does not fit the shape {}", to_string(pairs),
          to_string(call[0]->shape()));
  std::pair sides{Shape(rank), Shape(rank)};
  for (std::size_t i = 0; i < pairs.size(); ++i)
    (i % 2 == 0 ? sides.first : sides.second)[first + i / 2] = pairs[i];
  return sides;
}

Outputs pad_constant(const Call& call) {
  const auto [before, after] = padding_of(call, 1);
  return sized::pad(call[0], {before.begin(), before.end()}, {after.begin(), after.end()},
                    call.optional(2) != nullptr ? call[2] : zero_of(call.graph(), call.output()));
}

Outputs pad_mirrored(const Call& call) {
  const auto [before, after] = padding_of(call, 1);
  return pad(call[0], before, after,
             call.options<MirrorPadOptions>().symmetric ? Border::kSymmetric : Border::kReflect);
}

std::int64_t checked_block(std::int64_t size) {
  require(size >= 1 && size <= 1 << 15, "its block size {} is out of range", size);
  return size;
}

Outputs depth_to_space(const Call& call) {
  const std::int64_t b = checked_block(call.options<DepthToSpaceOptions>().block_size);
  const Shape& s = image_shape(call[0]);
  const Value blocks = reshape(call[0], {s[0], s[1], s[2], b, b, -1});
  return reshape(transpose(blocks, AxisOrder{0, 1, 3, 2, 4, 5}), {s[0], s[1] * b, s[2] * b, -1});
}

Outputs space_to_depth(const Call& call) {
  const std::int64_t b = checked_block(call.options<SpaceToDepthOptions>().block_size);
  const Shape& s = image_shape(call[0]);
  const Value blocks = reshape(call[0], {s[0], s[1] / b, b, s[2] / b, b, s[3]});
  return reshape(transpose(blocks, AxisOrder{0, 1, 3, 2, 4, 5}), {s[0], s[1] / b, s[2] / b, -1});
}

// Returns the block height and width of SPACE_TO_BATCH_ND or BATCH_TO_SPACE_ND, which older
// converters put around a convolution to dilate it. For a 1-D image the block width is 1.
std::array<std::int64_t, 2> blocks_of(const Call& call) {
  const Shape blocks = call.integers(1);
  require((blocks.size() == 1 || blocks.size() == 2) && blocks.size() + 2 == call[0]->rank(),
          "its blocks {} do not fit the shape {}", to_string(blocks), to_string(call[0]->shape()));
  return {checked_block(blocks[0]), blocks.size() == 2 ? checked_block(blocks[1]) : 1};
}

Outputs space_to_batch(const Call& call) {
  const auto [down, across] = blocks_of(call);
  const auto [before, after] = padding_of(call, 2, 1);
  const Value padded = pad(call[0], before, after, zero_of(call.graph(), call.output()));
  Shape shape = padded->shape();
  shape[1] /= down;
  shape[2] /= across;
  const Value blocks = reshape(
      padded, {shape[0], shape[1], down, shape.size() == 4 ? shape[2] : 1, across, shape.back()});
  shape[0] *= down * across;
  return reshape(transpose(blocks, AxisOrder{2, 4, 0, 1, 3, 5}), shape);
}

Outputs batch_to_space(const Call& call) {
  const auto [down, across] = blocks_of(call);
  Shape shape = call[0]->shape();
  shape[0] /= down * across;
  const Value blocks = reshape(
      call[0], {down, across, shape[0], shape[1], shape.size() == 4 ? shape[2] : 1, shape.back()});
  shape[1] *= down;
  shape[2] *= across;
  auto [before, after] = padding_of(call, 2, 1);
  for (Shape* crops : {&before, &after})
    std::ranges::transform(*crops, crops->begin(), std::negate());
  return pad(reshape(transpose(blocks, AxisOrder{2, 3, 0, 4, 1, 5}), shape), before, after,
             Border::kEdge);
}

constexpr Operator kImagesOperators[] = {
    {"AVERAGE_POOL_2D", pooling<fn::kMean>},
    {"BATCH_TO_SPACE_ND", batch_to_space},
    {"CONV_2D", convolution},
    {"DEPTHWISE_CONV_2D", depthwise_convolution},
    {"DEPTH_TO_SPACE", depth_to_space},
    {"L2_POOL_2D", root_mean_square, "float32"},
    {"LOCAL_RESPONSE_NORMALIZATION", local_response, "float32"},
    {"MAX_POOL_2D", pooling<fn::kMax>},
    {"MIRROR_PAD", pad_mirrored},
    {"PAD", pad_constant},
    {"PADV2", pad_constant},
    {"RESIZE_BILINEAR", resize_bilinear},
    {"RESIZE_NEAREST_NEIGHBOR", resize_nearest},
    {"SPACE_TO_BATCH_ND", space_to_batch},
    {"SPACE_TO_DEPTH", space_to_depth},
    {"TRANSPOSE_CONV", transposed_convolution},
};

}  // namespace

std::span<const Operator> image_operators() { return kImagesOperators; }

}  // namespace ingot::tflite
