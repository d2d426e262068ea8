// Imports ONNX's convolution, pooling, batch and local response normalisation, and padding
// operators.
#include "compiler/import/onnx/images.h"

#include <algorithm>
#include <numeric>

#include "compiler/import/volumes.h"
#include "compiler/ops/ops.h"

namespace ingot::onnx {
namespace {

void check_spatial_axes(Value x) {
  require(x->rank() >= 3 && x->rank() <= 5,
          "its operand {} is not supported; batches of 1-D, 2-D and 3-D images are",
          to_string(x->shape()));
}

// Reads the attribute `name`, which has `each` numbers for every spatial axis of `x`. `neutral` is
// the default.
Shape for_each_axis(Call& call, std::string_view name, Value x, std::int64_t neutral,
                    std::size_t each = 1) {
  check_spatial_axes(x);
  Shape list = call.find<Shape>(name).value_or(Shape());
  if (list.empty()) list.assign((x->rank() - 2) * each, neutral);
  require(list.size() == (x->rank() - 2) * each, "its {} {} do not fit the shape {}", name,
          to_string(list), to_string(x->shape()));
  return list;
}

// Builds the window from the `strides`, `dilations` and `pads` attributes, ignoring `auto_pad`.
Sweeps explicit_window(Call& call, Value x, const Shape& taps) {
  const Shape strides = for_each_axis(call, "strides", x, 1);
  const Shape dilations = for_each_axis(call, "dilations", x, 1);
  const Shape pads = for_each_axis(call, "pads", x, 0, 2);
  Sweeps sweeps;
  for (std::size_t axis = 0; axis < taps.size(); ++axis) {
    sweeps.push_back(
        {taps[axis], strides[axis], dilations[axis], pads[axis], pads[taps.size() + axis]});
    check_window({sweeps.back(), Sweep()});
  }
  return sweeps;
}

enum class AutoPad : std::uint8_t { kExplicit, kValid, kSameUpper, kSameLower };

AutoPad auto_pad_of(Call& call) {
  const std::string name = call.text("auto_pad", "NOTSET");
  if (name == "NOTSET" || name.empty()) return AutoPad::kExplicit;
  const Shape pads = call.find<Shape>("pads").value_or(Shape());
  require(std::ranges::count(pads, 0) == std::ssize(pads), "it has both pads and auto_pad");
  if (name == "VALID") return AutoPad::kValid;
  require(name == "SAME_UPPER" || name == "SAME_LOWER", "auto_pad '{}' is not supported", name);
  return name == "SAME_UPPER" ? AutoPad::kSameUpper : AutoPad::kSameLower;
}

Sweeps window_of(Call& call, Value x, const Shape& taps) {
  Sweeps sweeps = explicit_window(call, x, taps);
  const AutoPad mode = auto_pad_of(call);
  for (std::size_t axis = 0; axis < sweeps.size() && mode >= AutoPad::kSameUpper; ++axis)
    pad_to_same(sweeps[axis], x->shape()[2 + axis], mode == AutoPad::kSameLower);
  return sweeps;
}

Shape taps_of(Call& call, Value x, Value weights) {
  check_spatial_axes(x);
  require(weights->rank() == x->rank(), "its weights {} do not fit the shape {}",
          to_string(weights->shape()), to_string(x->shape()));
  Shape taps(weights->shape().begin() + 2, weights->shape().end());
  require(call.find<Shape>("kernel_shape").value_or(taps) == taps,
          "its kernel_shape does not fit its weights {}", to_string(weights->shape()));
  return taps;
}

Outputs transposed_convolution(Call& call) {
  const Value x = channels_last(call[0]);
  Sweeps sweeps = explicit_window(call, call[0], taps_of(call, call[0], call[1]));
  const Shape extra = for_each_axis(call, "output_padding", call[0], 0);
  const AutoPad mode = auto_pad_of(call);
  const Shape asked = call.find<Shape>("output_shape").value_or(Shape());
  require(asked.empty() || asked.size() == call[0]->rank() || asked.size() == call[0]->rank() - 2,
          "its output_shape {} does not fit the shape {}", to_string(asked),
          to_string(call[0]->shape()));

  Shape sizes(sweeps.size());
  for (std::size_t axis = 0; axis < sweeps.size(); ++axis) {
    Sweep& sweep = sweeps[axis];
    const std::int64_t extent = call[0]->shape()[2 + axis];
    require(extra[axis] >= 0 && extra[axis] <= INT32_MAX, "its output_padding {} is out of range",
            extra[axis]);
    const std::int64_t full = (extent - 1) * sweep.stride + sweep.span() + extra[axis];
    sizes[axis] = full - sweep.before - sweep.after;
    if (asked.empty() && mode < AutoPad::kSameUpper) continue;
    sizes[axis] = asked.empty()
                      ? extent * sweep.stride
                      : std::max<std::int64_t>(asked[asked.size() - sweeps.size() + axis], 0);
    require(!asked.empty() || full >= sizes[axis],
            "runtimes disagree on auto_pad with a kernel smaller than its stride; give it pads");
    const std::int64_t total = std::max<std::int64_t>(full - sizes[axis], 0);
    sweep.before = mode == AutoPad::kSameUpper ? total / 2 : total - total / 2;
  }
  sizes = with_rank(sizes, 2);

  // Rearranges the weights from ONNX's [groups * inputs, outputs, taps...] to the graph's
  // [groups * outputs, taps..., inputs], where inputs and outputs count the channels of one group.
  const op::Conv conv{plane_of(sweeps), call.integer("group", 1)};
  const Value last = channels_last(call[1]);
  Shape s = last->shape();
  require(conv.groups >= 1 && s[0] % conv.groups == 0, "its weights {} do not fit {} groups",
          to_string(call[1]->shape()), conv.groups);
  const Value grouped = reshape(last, {conv.groups, s[0] / conv.groups, -1, s.back()});
  s.front() = conv.groups * std::exchange(s.back(), s.front() / conv.groups);
  const Value weights = reshape(transpose(grouped, AxisOrder{0, 3, 2, 1}), s);
  const Value bias = call.optional(2);
  return channels_first(sweeps.size() == 3
                            ? convolve_volumes_transposed(x, weights, bias, sweeps[0], conv, sizes)
                            : convolve_transposed(x, weights, bias, conv, sizes[0], sizes[1]),
                        call[0]->rank());
}

// Imports BatchNormalization as a multiplication and an addition. Later passes fold both into a
// preceding convolution.
Outputs batch_normalization(Call& call) {
  call.ignore("momentum");
  require(!call.flag("training_mode") && call.output_count() == 1,
          "it is in training mode; export the model in evaluation mode");
  const Value x = call[0];
  const bool is_spatial = call.flag("spatial", true);
  const auto statistic = [&](std::size_t index) {
    if (!is_spatial || x->rank() < 2) return call[index];
    Shape shape(x->rank() - 1, 1);
    shape[0] = x->shape()[1];
    return reshape(call[index], shape);
  };
  const Value epsilon = scalar(x, call.real("epsilon", 1e-5F));
  const Value deviation = elementwise(fn::kSqrt, {add(statistic(4), epsilon)});
  const Value scale = divide(statistic(1), deviation);
  const Value shift = multiply(statistic(3), scale);
  const Value offset = subtract(statistic(2), shift);
  return add(multiply(x, scale), offset);
}

Outputs local_response_normalization(Call& call) {
  const Value x = channels_last(call[0]);
  const auto size = call.get<std::int64_t>("size");
  const Window window{{{}, {.taps = size, .before = (size - 1) / 2, .after = size / 2}}};
  const Value squares = reshape(multiply(x, x), {1, -1, x->shape().back(), 1});
  const Value mean = reshape(pool(squares, {fn::kMean, window, true}), x->shape());
  const Value scaled = multiply(mean, scalar(x, call.real("alpha", 1e-4F)));
  const Value base = add(scaled, scalar(x, call.real("bias", 1)));
  return channels_first(
      divide(x, elementwise(fn::kPow, {base, scalar(x, call.real("beta", 0.75F))})),
      call[0]->rank());
}

Outputs padding(Call& call) {
  const Value x = call[0];
  const Sizes pads = call.size_list("pads", 1);
  const AxisList axes =
      call.optional(3) != nullptr ? call.constant(3).integers() : all_axes(x->rank());
  resolve_axes(axes, x->rank());
  require(pads.size() == 2 * axes.size(), "its {} pads do not fit {} axes", pads.size(),
          axes.size());
  Sizes before(x->rank());
  Sizes after(x->rank());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    before[resolve_axis(axes[i], x->rank())] = pads[i];
    after[resolve_axis(axes[i], x->rank())] = pads[axes.size() + i];
  }
  const float value = call.real("value", 0);
  const std::string mode = call.text("mode", "constant");
  if (mode == "constant")
    return sized::pad(x, before, after, call.optional(2) != nullptr ? call[2] : scalar(x, value));
  require(mode == "edge" || mode == "reflect" || mode == "wrap", "mode '{}' is not supported",
          mode);
  return sized::pad(x, before, after,
                    mode == "edge"   ? Border::kEdge
                    : mode == "wrap" ? Border::kWrap
                                     : Border::kReflect);
}

Outputs center_crop_pad(Call& call) {
  const Value x = call[0];
  const Shape extents = call.constant(1).integers();
  const AxisList axes = call.find<AxisList>("axes").value_or(all_axes(x->rank()));
  resolve_axes(axes, x->rank());
  require(extents.size() == axes.size() && count_elements(extents) != 0,
          "its shape {} does not fit {} axes", to_string(extents), axes.size());
  Shape before(x->rank());
  Shape after(x->rank());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::size_t axis = resolve_axis(axes[i], x->rank());
    const std::int64_t more = extents[i] - x->shape()[axis];
    before[axis] = more / 2;
    after[axis] = more - more / 2;
  }
  return pad(x, before, after, scalar(x, 0));
}

constexpr Operator kImagesOperators[] = {
    {"AveragePool", [](Call& c) -> Outputs { return pooling(c, fn::kMean, c[0]); }},
    {"BatchNormalization", batch_normalization, "not in training mode"},
    {"CenterCropPad", center_crop_pad},
    {"Conv", [](Call& c) -> Outputs { return convolution(c, c[0], c[1], c.optional(2)); }},
    {"ConvTranspose", transposed_convolution},
    {"GlobalAveragePool", [](Call& c) -> Outputs { return global_pooling(fn::kMean, c[0]); }},
    {"GlobalMaxPool", [](Call& c) -> Outputs { return global_pooling(fn::kMax, c[0]); }},
    {"LRN", local_response_normalization},
    {"Pad", padding},
};

}  // namespace

Value move_channels_last(Value x) {
  check_spatial_axes(x);
  AxisList order = all_axes(x->rank());
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return transpose(x, order);
}

Value move_channels_first(Value x) {
  check_spatial_axes(x);
  AxisList order = all_axes(x->rank());
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return transpose(x, order);
}

Value channels_last(Value x) { return move_channels_last(x->rank() == 3 ? unsqueeze(x, {2}) : x); }

Value channels_first(Value x, std::size_t rank) {
  return move_channels_first(rank == 3 ? squeeze(x, {1}) : x);
}

Window plane_of(const Sweeps& sweeps) {
  return {sweeps.size() > 1 ? sweeps[sweeps.size() - 2] : Sweep(), sweeps.back()};
}

Sweeps convolution_window(Call& call, Value x, Value weights) {
  return window_of(call, x, taps_of(call, x, weights));
}

Sweeps pooling_window(Call& call, Value x) {
  call.get<Shape>("kernel_shape");
  return window_of(call, x, for_each_axis(call, "kernel_shape", x, 1));
}

Value convolution(Call& call, Value x, Value weights, Value bias) {
  const Value image = channels_last(x);
  const Sweeps sweeps = convolution_window(call, x, weights);
  const op::Conv conv{plane_of(sweeps), call.integer("group", 1)};
  const Value filters = channels_last(weights);
  return channels_first(sweeps.size() == 3 ? convolve_volumes(image, filters, bias, sweeps[0], conv,
                                                              weights->is<op::Dequantize>())
                                           : convolve(image, filters, bias, conv),
                        x->rank());
}

Value pooling(Call& call, const Function& function, Value x, bool counts_overhang) {
  // Sum pooling is computed as a mean over the whole window, padding included, times the window's
  // size.
  const bool sums = function == fn::kSum;
  const bool counts_padding = sums || (function == fn::kMean && call.flag("count_include_pad"));
  const auto pool_images = [&](Value images, const Window& window) {
    op::Pool options{sums ? fn::kMean : function, window, counts_padding};
    Value result = pool(images, options, call.flag("ceil_mode"));
    if (counts_overhang || sums) {
      for (Sweep& sweep : options.window) sweep.after += sweep.stride;
      result = x->graph->add(options, {images}, result->type);
    }
    return sums ? multiply(result, scalar(x, static_cast<double>(window[0].taps * window[1].taps)))
                : result;
  };
  const Value image = channels_last(x);
  const Sweeps sweeps = pooling_window(call, x);
  if (sweeps.size() < 3) return channels_first(pool_images(image, plane_of(sweeps)), x->rank());
  // A volume is pooled within each plane, and then across the planes.
  const Value planes = pool_images(as_planes(image), plane_of(sweeps));
  const Shape& s = planes->shape();
  const std::int64_t batch = x->shape()[0];
  const Value across =
      pool_images(reshape(planes, {batch, -1, s[1] * s[2], s[3]}), {sweeps[0], Sweep()});
  return move_channels_first(reshape(across, {batch, -1, s[1], s[2], s[3]}));
}

Value global_pooling(const Function& function, Value x) {
  require(x->rank() >= 2, "its operand {} has no channels", to_string(x->shape()));
  AxisList axes(x->rank() - 2);
  std::iota(axes.begin(), axes.end(), 2);
  return reduce(function, x, axes, true);
}

std::span<const Operator> image_operators() { return kImagesOperators; }

}  // namespace ingot::onnx
