// Imports Resize and its predecessor Upsample. Source positions are computed in float32, as in ONNX
// Runtime, because the precision decides ties between two neighbouring pixels.
#include <algorithm>
#include <cmath>

#include <numeric>
#include "compiler/import/onnx/images.h"
#include "compiler/import/onnx/resize_filter.h"
#include "compiler/ops/ops.h"

namespace ingot::onnx {
namespace {

struct Axis {
  std::int64_t input;
  std::int64_t output;
  float scale = 1;
  // The output's extent before it is rounded to an integer.
  float length;
  // The region of the input to crop for tf_crop_and_resize, as fractions of the axis.
  float start = 0;
  float end = 1;

  bool changes() const { return input != output || scale != 1 || start != 0 || end != 1; }
};

// Returns the input coordinate that the output `position` maps to under the coordinate `rule`.
float source_of(std::int64_t position, const Axis& axis, const std::string& rule) {
  const auto x = static_cast<float>(position);
  const auto last = static_cast<float>(axis.input - 1);
  const float centred = (x + 0.5F) / axis.scale - 0.5F;
  if (rule == "half_pixel") return centred;
  if (rule == "pytorch_half_pixel") return axis.output > 1 ? centred : 0;
  if (rule == "half_pixel_symmetric") {
    const float offset =
        static_cast<float>(axis.input) / 2 *
        (1 - static_cast<float>(axis.output) / (axis.scale * static_cast<float>(axis.input)));
    return static_cast<float>(offset + (x + 0.5) / axis.scale - 0.5);
  }
  if (rule == "asymmetric") return x / axis.scale;
  if (rule == "tf_half_pixel_for_nn") return (x + 0.5F) / axis.scale;
  if (rule == "align_corners")
    return axis.output > 1 ? x * last / static_cast<float>(axis.output - 1) : 0;
  require(rule == "tf_crop_and_resize", "the coordinate rule '{}' is not supported", rule);
  if (axis.output == 1) return (axis.start + axis.end) / 2 * last;
  return axis.start * last +
         x * (axis.end - axis.start) * last / static_cast<float>(axis.output - 1);
}

float nearest_to(float x, const std::string& rule) {
  if (rule == "floor") return std::floor(x);
  if (rule == "ceil") return std::ceil(x);
  // The scale is rounded to float32, so an exact tie can be missed: 4.5 / 0.3 - 0.5 falls just
  // short of 14.5. The tolerance here is the one that ONNX Runtime uses.
  const bool is_tie = std::abs(x - std::floor(x) - 0.5F) <= 1e-6F;
  if (rule == "round_prefer_floor") return is_tie ? std::floor(x) : std::round(x);
  require(rule == "round_prefer_ceil", "the nearest_mode '{}' is not supported", rule);
  return is_tie ? std::ceil(x) : std::round(x);
}

void set_scale(Axis& axis, float scale) {
  axis.scale = scale;
  axis.length = static_cast<float>(axis.input) * scale;
  require(scale > 0 && axis.length <= 1 << 24, "its scale {} is out of range", scale);
  axis.output = static_cast<std::int64_t>(axis.length);
}

void set_sizes(std::span<Axis* const> axes, const Shape& sizes, const std::string& policy) {
  std::vector<float> ratios;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    require(sizes[i] >= 0 && sizes[i] <= 1 << 24, "its size {} is out of range", sizes[i]);
    ratios.push_back(static_cast<float>(sizes[i]) / static_cast<float>(axes[i]->input));
    *axes[i] = {axes[i]->input, sizes[i], ratios[i], static_cast<float>(sizes[i])};
  }
  if (policy == "stretch") return;
  require(policy == "not_larger" || policy == "not_smaller",
          "the keep_aspect_ratio_policy '{}' is not supported", policy);
  for (Axis* axis : axes) {
    set_scale(*axis, policy == "not_larger" ? std::ranges::min(ratios) : std::ranges::max(ratios));
    axis->output = std::llround(axis->length);
  }
}

// Returns the numbers in the constant input `index`, or an empty list if that input is omitted.
// Exporters may also omit an input by passing an empty tensor.
std::vector<double> numbers_of(const Call& call, std::size_t index) {
  return call.optional(index) != nullptr && call[index]->count() != 0
             ? call.constant(index).numbers()
             : std::vector<double>();
}

std::vector<Axis> axes_of(Call& call, bool crops) {
  const Value x = call[0];
  require(x->count() != 0, "its operand {} is empty", to_string(x->shape()));
  std::vector<Axis> all;
  for (const std::int64_t extent : x->shape())
    all.push_back({extent, extent, 1, static_cast<float>(extent)});
  AxisList listed = call.find<AxisList>("axes").value_or(AxisList());
  if (listed.empty()) listed = all_axes(x->rank());
  resolve_axes(listed, x->rank());
  std::vector<Axis*> axes;
  for (const std::int64_t axis : listed) axes.push_back(&all[resolve_axis(axis, x->rank())]);

  std::vector<double> scales = numbers_of(call, call.opset() < 11 ? 1 : 2);
  if (const auto attribute = call.find<std::vector<float>>("scales"))
    scales.assign(attribute->begin(), attribute->end());
  const Shape sizes = numbers_of(call, 3).empty() ? Shape() : call.constant(3).integers();
  require(scales.empty() != sizes.empty() && scales.size() + sizes.size() == axes.size(),
          "it needs either a scale or a size for each of {} axes", axes.size());
  const std::string policy = call.text("keep_aspect_ratio_policy", "stretch");
  if (!sizes.empty()) set_sizes(axes, sizes, policy);
  for (std::size_t i = 0; i < scales.size(); ++i)
    set_scale(*axes[i], static_cast<float>(scales[i]));

  const std::vector<double> roi = crops ? numbers_of(call, 1) : std::vector<double>();
  require(!crops || roi.size() == 2 * axes.size(), "its roi does not fit {} axes", axes.size());
  for (std::size_t i = 0; i < roi.size() / 2; ++i) {
    axes[i]->start = static_cast<float>(roi[i]);
    axes[i]->end = static_cast<float>(roi[axes.size() + i]);
    require(std::abs(roi[i]) + std::abs(roi[axes.size() + i]) < 1e6, "its roi is out of range");
  }
  return all;
}

std::vector<Blend> blends_of(const Axis& axis, const std::string& rule) {
  std::vector<Blend> blends;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    const float source = axis.changes() ? source_of(i, axis, rule) : static_cast<float>(i);
    const float x = std::clamp(source, 0.0F, static_cast<float>(axis.input - 1));
    blends.push_back(
        {static_cast<std::int64_t>(x), static_cast<std::int64_t>(std::ceil(x)), x - std::floor(x)});
  }
  return blends;
}

// Resizes `image` by bilinear interpolation. Integer results are rounded to nearest, as in ONNX's
// reference implementation.
Value blend(Value image, std::vector<Blend> rows, std::vector<Blend> columns) {
  op::Resize op{std::move(rows), std::move(columns)};
  if (!is_float(image->element())) op.integer = {op::Resize::Rounding::kHalfEven};
  const Value result = resize(as_signed(image), std::move(op));
  return image->element() == Type::kUint8 ? as_unsigned(result) : result;
}

Value resize_linear(Value x, const std::vector<Axis>& axes, const std::string& rule) {
  if (x->rank() == 4 && !axes[0].changes() && !axes[1].changes())
    return channels_first(
        blend(channels_last(x), blends_of(axes[2], rule), blends_of(axes[3], rule)), 4);
  if (x->rank() == 4 && !axes[0].changes() && !axes[3].changes())
    return blend(x, blends_of(axes[1], rule), blends_of(axes[2], rule));
  // An 8-bit tensor that is resized along several axes is interpolated in float32, so that it is
  // rounded only once, after the last axis.
  const Type type = x->element();
  const bool is_narrow = type == Type::kInt8 || type == Type::kUint8;
  if (is_narrow && std::ranges::count_if(axes, &Axis::changes) > 1)
    return cast(elementwise(fn::kRound, {resize_linear(cast(x, Type::kFloat32), axes, rule)}),
                type);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (!axes[axis].changes()) continue;
    Shape shape = x->shape();
    const Value lines = reshape(x, {count_between(shape, 0, axis), 1, shape[axis],
                                    count_between(shape, axis + 1, shape.size())});
    shape[axis] = axes[axis].output;
    x = reshape(blend(lines, {{0, 0, 0}}, blends_of(axes[axis], rule)), shape);
  }
  return x;
}

// Resizes `x` by nearest neighbour. An empty `rounding` selects the rule of opsets before 11, which
// rounds up when shrinking an axis and down otherwise.
Value resize_nearest(Value x, const std::vector<Axis>& axes, const std::string& rule,
                     const std::string& rounding) {
  // Resizing an inner axis copies the shortest contiguous runs, so the inner axes go first, before
  // the outer ones have enlarged the tensor.
  for (std::size_t at = axes.size(); at-- > 0;) {
    const Axis& axis = axes[at];
    if (!axis.changes()) continue;
    const std::string chosen = !rounding.empty() ? rounding : axis.scale < 1 ? "ceil" : "floor";
    Shape positions;
    for (std::int64_t i = 0; i < axis.output; ++i) {
      positions.push_back(static_cast<std::int64_t>(std::clamp(
          nearest_to(source_of(i, axis, rule), chosen), 0.0F, static_cast<float>(axis.input - 1))));
    }
    x = pick(x, at, positions);
  }
  return x;
}

// Resizes `x` one axis at a time with `filter`. An 8-bit tensor is rounded once, at the end.
Value resize_filtered(Value x, const std::vector<Axis>& axes, const std::string& rule,
                      ResizeFilter filter, bool antialiases) {
  const Type type = x->element();
  require(type == Type::kFloat32 || type == Type::kInt8 || type == Type::kUint8,
          "it is not supported on {}", to_string(type));
  x = cast(x, Type::kFloat32);
  // The axis that shrinks most goes first, so that the others have less to do.
  AxisOrder order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t at) { return axes[at].scale; });
  for (const std::size_t at : order) {
    if (!axes[at].changes()) continue;
    std::vector<float> sources;
    sources.reserve(static_cast<std::size_t>(axes[at].output));
    for (std::int64_t i = 0; i < axes[at].output; ++i)
      sources.push_back(source_of(i, axes[at], rule));
    filter.scale = antialiases && !sources.empty() ? std::min(axes[at].scale, 1.0F) : 1;
    x = filter_axis(x, at, sources, filter);
  }
  if (type == Type::kFloat32) return x;
  const Value rounded = quantize(
      x, scalar(x, 1), scalar(*x->graph, Type::kInt32, type == Type::kUint8 ? INT8_MIN : 0));
  return type == Type::kUint8 ? as_unsigned(rounded) : rounded;
}

// Sets to `value` every element of the resized `x` whose source position is outside the input.
Value extrapolate(Value x, const std::vector<Axis>& axes, const std::string& rule, float value) {
  for (std::size_t at = 0; at < axes.size(); ++at) {
    std::vector<double> is_inside;
    for (std::int64_t i = 0; axes[at].changes() && i < axes[at].output; ++i) {
      const float source = source_of(i, axes[at], rule);
      is_inside.push_back(source >= 0 && source <= static_cast<float>(axes[at].input - 1) ? 1 : 0);
    }
    if (std::ranges::count(is_inside, 0) == 0) continue;
    Shape shape(axes.size() - at, 1);
    shape[0] = axes[at].output;
    const Value mask = x->graph->add_constant(Tensor::from_numbers(Type::kBool, shape, is_inside));
    x = select(mask, x, scalar(x, value));
  }
  return x;
}

Outputs resize_any(Call& call) {
  const std::string mode = call.text("mode", "nearest");
  require(mode == "nearest" || mode == "linear" || mode == "bilinear" || mode == "cubic",
          "mode '{}' is not supported", mode);
  const ResizeFilter filter{mode == "cubic", call.real("cubic_coeff_a", -0.75F),
                            call.flag("exclude_outside")};
  const bool antialiases = call.flag("antialias");
  const bool is_old = call.opset() < 11;
  const std::string rule =
      is_old ? "asymmetric" : call.text("coordinate_transformation_mode", "half_pixel");
  const std::string rounding = is_old ? "" : call.text("nearest_mode", "round_prefer_floor");
  const float outside = call.real("extrapolation_value", 0);
  const bool crops = rule == "tf_crop_and_resize";
  const std::vector<Axis> axes = axes_of(call, crops);
  const bool widens =
      antialiases && std::ranges::any_of(axes, [](const Axis& axis) { return axis.scale < 1; });
  const Value result = mode == "nearest" ? resize_nearest(call[0], axes, rule, rounding)
                       : filter.is_cubic || widens
                           ? resize_filtered(call[0], axes, rule, filter, antialiases)
                           : resize_linear(call[0], axes, rule);
  return crops ? extrapolate(result, axes, rule, outside) : result;
}

constexpr Operator kResizeOperators[] = {
    {"Resize", resize_any, "linear and cubic only on float32, int8 and uint8"},
    {"Upsample", resize_any, "as Resize"},
};

}  // namespace

std::span<const Operator> resize_operators() { return kResizeOperators; }

}  // namespace ingot::onnx
