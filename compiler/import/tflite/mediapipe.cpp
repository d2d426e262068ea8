// Imports the custom operators of MediaPipe's models. Their definition is MediaPipe's CPU kernels.
#include <algorithm>
#include "base/rounding.h"
#include "compiler/import/maxima.h"
#include "compiler/import/sampling.h"
#include "compiler/import/tflite/named_options.h"
#include "compiler/import/tflite/quantized.h"

namespace ingot::tflite {
namespace {

// The options of the convolution and the poolings are a copy of one of TensorFlow Lite's C structs,
// whose fields are all int32: the padding, the strides across and down, and so on.
struct RawOptions {
  RawOptions(const Call& call, std::size_t least) {
    const auto bytes = list_of<std::uint8_t>(call.definition().custom_options());
    fields.resize(bytes.size() / sizeof(std::int32_t));
    require(fields.size() >= least, "its options are truncated");
    std::memcpy(fields.data(), bytes.data(), fields.size() * sizeof(std::int32_t));
    require(fields[0] == 1 || fields[0] == 2, "its padding mode is unknown");
  }

  bool pads_to_same() const { return fields[0] == 1; }
  Window window(std::int64_t rows, std::int64_t columns) const {
    const Window result{{{rows, fields[2]}, {columns, fields[1]}}};
    check_window(result);
    return result;
  }
  Window pool_window() const { return window(fields[4], fields[3]); }

  std::vector<std::int32_t> fields;
};

Outputs transposed_convolution_with_bias(const Call& call) {
  const RawOptions options(call, 3);
  check_image(call[0]);
  check_image(call[1]);
  op::Conv conv{options.window(call[1]->shape()[1], call[1]->shape()[2])};
  Shape sizes;
  for (Sweep& sweep : conv.window) {
    const std::size_t axis = 1 + sizes.size();
    const std::int64_t extent = call[0]->shape()[axis];
    sizes.push_back((extent - 1) * sweep.stride + sweep.taps);
    if (!options.pads_to_same()) continue;
    // Several sizes shrink to `extent`. XNNPACK takes the declared one, and MediaPipe computes one.
    const std::int64_t declared = call.output().shape.size() == 4 ? call.output().shape[axis] : 0;
    const std::int64_t computed =
        sizes.back() - std::max<std::int64_t>(sweep.taps - (extent - 1) % sweep.stride - 1, 0);
    sizes.back() = divide_up(declared, sweep.stride) == extent ? declared : computed;
    pad_to_same(sweep, sizes.back());
  }
  return convolve_transposed(call[0], call[1], call[2], conv, sizes[0], sizes[1]);
}

// The second output is the number of each maximum's tap in its window, as a float and plus 0.1.
Outputs max_pool_with_taps(const Call& call) {
  const RawOptions options(call, 6);
  const Value x = unquantized(call[0]);
  check_image(x);
  Window window = options.pool_window();
  for (std::size_t axis = 0; axis < 2 && options.pads_to_same(); ++axis)
    pad_to_same(window.at(axis), x->shape()[axis + 1]);
  require(options.fields[5] >= 0 && options.fields[5] <= 3,
          "its fused activation is not supported");
  const Value maxima =
      pool(x, {fn::kMax, window, false,
               bounds_of(static_cast<FusedActivation>(options.fields[5]), x->type)});
  const Value taps =
      places_of_maxima(x, 1, window, maxima->shape(),
                       [&](std::size_t axis, std::int64_t /*position*/, std::int64_t tap) {
                         return axis == 0 ? tap * window[1].taps : tap;
                       });
  return Values{maxima, add(cast(taps, Type::kFloat32), scalar(x, 0.1))};
}

Outputs unpool_by_taps(const Call& call) {
  const auto [down, across] = RawOptions(call, 5).pool_window();
  require(down.stride == down.taps && across.stride == across.taps,
          "its strides are not the size of its window");
  check_image(call[0]);
  const Shape& s = call[0]->shape();
  require(call[1]->shape() == s, "its taps {} do not fit {}", to_string(call[1]->shape()),
          to_string(s));
  const Value taps = ingot::reshape(positions(call.graph(), down.taps * across.taps),
                                    {down.taps, 1, across.taps, 1});
  const Value is_chosen = elementwise(
      fn::kEqual, {unsqueeze(cast(call[1], Type::kInt32), {2, 4}), cast(taps, Type::kInt32)});
  return ingot::reshape(select(is_chosen, unsqueeze(call[0], {2, 4}), scalar(call[0], 0)),
                        {s[0], s[1] * down.taps, s[2] * across.taps, s[3]});
}

Outputs resample(const Call& call) {
  require(call[1]->rank() == 4 && call[1]->shape()[3] == 2,
          "its warp {} does not have two coordinates for each pixel", to_string(call[1]->shape()));
  const auto coordinate = [&](std::int64_t at) {
    return ingot::squeeze(ingot::slice(call[1], 3, at, 1), {3});
  };
  return sample(call[0], {coordinate(1), coordinate(0)}, {});
}

void require_second_version(const Call& call) {
  require(call.file().version(call.definition()) == 2, "only its version 2 is supported");
}

// Returns the 4 x 4 matrix that maps a crop's pixels to the image. The crop is the bounding box of
// some landmarks, scaled, in a frame that is turned to level two other landmarks.
Outputs crop_around_landmarks(const Call& call) {
  require_second_version(call);
  const NamedOptions options(call);
  const Value points = ingot::slice(ingot::reshape(call[0], {-1, 3}), 1, 0, 2);
  const auto pair = [&](double a, double b) {
    return call.graph().add_constant(Tensor::from_numbers(Type::kFloat32, {2}, std::array{a, b}));
  };
  const auto point = [&](const char* name) {
    return ingot::slice(points, 0, options[name].AsInt32(), 1);
  };
  const Value line = subtract(point("right_rotation_idx"), point("left_rotation_idx"));
  const Value length = elementwise(fn::kSqrt, {reduce(fn::kSum, multiply(line, line), {1}, true)});
  const Value along =
      select(elementwise(fn::kEqual, {length, scalar(line, 0)}), pair(1, 0), divide(line, length));
  const auto quarter_turned = [&](Value v) {
    return multiply(ingot::slice(v, 1, 1, 2, -1), pair(-1, 1));
  };
  const Value target = scalar(line, options["target_rotation_radians"].AsFloat());
  const Value first_axis =
      subtract(multiply(along, elementwise(fn::kCos, {target})),
               multiply(quarter_turned(along), elementwise(fn::kSin, {target})));
  // The columns of this matrix are the frame's axes.
  const Value frame = swap_last_axes(concat({first_axis, quarter_turned(first_axis)}, 0));

  std::vector<std::int32_t> subset;
  const flexbuffers::TypedVector listed = options["subset_idxs"].AsTypedVector();
  subset.reserve(listed.size());
  for (std::size_t i = 0; i < listed.size(); ++i) subset.push_back(listed[i].AsInt32());
  require(!subset.empty() && std::ranges::min(subset) >= 0 &&
              std::ranges::max(subset) < points->shape()[0],
          "its subset does not fit {} landmarks", points->shape()[0]);
  const Value turned = matmul(
      ingot::gather(points, call.graph().add_constant(Tensor::of({std::ssize(subset)}, subset)), 0),
      frame);
  const Value low = reduce(fn::kMin, turned, {0}, false);
  const Value high = reduce(fn::kMax, turned, {0}, false);
  const Value size = multiply(subtract(high, low),
                              pair(options["scale_x"].AsFloat(), options["scale_y"].AsFloat()));
  const Value pixels = pair(static_cast<double>(options.extent("output_width")),
                            static_cast<double>(options.extent("output_height")));
  const Value corner =
      matmul(frame, unsqueeze(multiply(subtract(add(low, high), size), scalar(size, 0.5)), {1}));
  const Value upper =
      concat({multiply(frame, divide(size, pixels)), unsqueeze(pair(0, 0), {1}), corner}, 1);
  const Value lower =
      call.graph().add_constant(Tensor::of<float>({2, 4}, {0, 0, 1, 0, 0, 0, 0, 1}));
  return unsqueeze(concat({upper, lower}, 0), {0});
}

// Returns coordinate `row` of the points (`x`, `y`) after the 4 x 4 `matrix` has moved them.
Value transformed(Value matrix, std::int64_t row, Value x, Value y) {
  const auto entry = [&](std::int64_t column) {
    return ingot::slice(ingot::reshape(matrix, {16}), 0, 4 * row + column, 1);
  };
  const Value from_x = multiply(x, entry(0));
  return add(add(from_x, entry(3)), multiply(y, entry(1)));
}

Outputs transform_landmarks(const Call& call) {
  require_second_version(call);
  const Value x = call[0];
  require(x->rank() == 3 && x->shape()[2] >= 2, "its landmarks have the shape {}",
          to_string(x->shape()));
  const auto moved = [&](std::int64_t row) {
    return transformed(call[1], row, ingot::slice(x, 2, 0, 1), ingot::slice(x, 2, 1, 1));
  };
  return concat({moved(0), moved(1), ingot::slice(x, 2, 2, x->shape()[2] - 2)}, 2);
}

// Crops an image through a matrix that works on the corners of pixels. A point outside the centres
// of the outermost pixels gives zero.
Outputs transform_image(const Call& call) {
  require_second_version(call);
  const NamedOptions options(call);
  check_image(call[0]);
  const Value half = scalar(call[0], 0.5);
  const Value across = add(pixel_positions(call.graph(), options.extent("output_width")), half);
  const Value down =
      add(unsqueeze(pixel_positions(call.graph(), options.extent("output_height"), 1), {0}), half);
  const Value column = subtract(transformed(call[1], 0, across, down), half);
  const Value row = subtract(transformed(call[1], 1, across, down), half);
  const Shape& s = call[0]->shape();
  const Value is_inside =
      elementwise(fn::kAnd, {is_between(row, 0, static_cast<double>(s[1] - 1)),
                             is_between(column, 0, static_cast<double>(s[2] - 1))});
  return select(unsqueeze(is_inside, {3}),
                sample(call[0], {row, column}, {.outside = Sampling::Outside::kNearest}),
                scalar(half, 0));
}

constexpr Operator kMediapipeOperators[] = {
    {"custom operator Convolution2DTransposeBias", transposed_convolution_with_bias, "float32"},
    {"custom operator Landmarks2TransformMatrix", crop_around_landmarks, "version 2"},
    {"custom operator MaxPoolingWithArgmax2D", max_pool_with_taps, "float32"},
    {"custom operator MaxUnpooling2D", unpool_by_taps, "strides of the window's size"},
    {"custom operator Resampler", resample, "float32"},
    {"custom operator TransformLandmarks", transform_landmarks, "version 2"},
    {"custom operator TransformTensorBilinear", transform_image, "version 2"},
};

}  // namespace

std::span<const Operator> mediapipe_operators() { return kMediapipeOperators; }

}  // namespace ingot::tflite
