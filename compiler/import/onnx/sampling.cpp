// Imports the ONNX operators that sample an image at computed points: GridSample, RoiAlign and
// DeformConv.
#include "compiler/import/sampling.h"
#include "base/rounding.h"
#include "compiler/import/onnx/images.h"

namespace ingot::onnx {
namespace {

// Returns position `at` of the last axis of `x`, without that axis.
Value component(Value x, std::int64_t at) {
  return ingot::squeeze(ingot::slice(x, x->rank() - 1, at, 1), {-1});
}

Sampling sampling_of(Call& call) {
  using enum Sampling::Outside;
  const std::string mode = call.text("mode", "linear");
  const std::string padding = call.text("padding_mode", "zeros");
  const bool is_cubic = mode == "cubic" || mode == "bicubic";
  require(is_cubic || mode == "linear" || mode == "bilinear" || mode == "nearest",
          "mode '{}' is not supported", mode);
  require(padding == "zeros" || padding == "border" || padding == "reflection",
          "the padding_mode '{}' is not supported", padding);
  return {is_cubic            ? Sampling::Filter::kCubic
          : mode == "nearest" ? Sampling::Filter::kNearest
                              : Sampling::Filter::kLinear,
          padding == "zeros"           ? kZero
          : padding == "border"        ? kNearest
          : call.flag("align_corners") ? kMirroredAtCentre
                                       : kMirroredAtEdge};
}

Outputs grid_sample(Call& call) {
  const Value x = move_channels_last(call[0]);
  const Value grid = call[1];
  const auto axes = std::ssize(x->shape()) - 2;
  require(grid->rank() == x->rank() && grid->shape().back() == axes,
          "its grid {} does not fit its image {}", to_string(grid->shape()),
          to_string(call[0]->shape()));
  const bool aligns_corners = call.flag("align_corners");
  Values coordinates;
  // The grid lists a point's column first, and runs from -1 to 1 across the image.
  for (std::int64_t axis = 0; axis < axes; ++axis) {
    const auto extent = static_cast<double>(x->shape()[static_cast<std::size_t>(axis) + 1]);
    const Value from_zero =
        add(unfolded(component(grid, axes - 1 - axis), grid->is_constant() ? grid->count() : 0),
            scalar(grid, 1));
    const Value scaled =
        multiply(from_zero, scalar(grid, (aligns_corners ? extent - 1 : extent) / 2));
    coordinates.push_back(aligns_corners ? scaled : subtract(scaled, scalar(grid, 0.5)));
  }
  return move_channels_first(sample(x, coordinates, sampling_of(call)));
}

// The bins into which RoiAlign divides its regions along one axis of the image.
struct Bins {
  Bins(Call& call, std::int64_t corner, std::string_view count_name, std::int64_t image_extent)
      : count(call.integer(count_name, 1)), extent(image_extent) {
    require(count >= 1 && count <= 1 << 16, "its {} is {}", count_name, count);
    const std::string rule = call.text("coordinate_transformation_mode",
                                       call.opset() < 16 ? "output_half_pixel" : "half_pixel");
    require(rule == "half_pixel" || rule == "output_half_pixel",
            "the coordinate rule '{}' is not supported", rule);
    const Value regions = multiply(call[1], scalar(call[1], call.real("spatial_scale", 1)));
    const Value corners = rule == "half_pixel" ? subtract(regions, scalar(regions, 0.5)) : regions;
    const Value first = ingot::slice(corners, 1, corner, 1);
    const Value length = subtract(ingot::slice(corners, 1, corner + 2, 1), first);
    size = divide(rule == "half_pixel" ? length : clamp(length, {.min = 1}),
                  scalar(length, static_cast<double>(count)));
    starts = add(first, multiply(pixel_positions(call.graph(), count), size));
  }

  Bins of_regions(std::int64_t first, std::int64_t regions) const {
    Bins some = *this;
    some.size = ingot::slice(size, 0, first, regions);
    some.starts = ingot::slice(starts, 0, first, regions);
    return some;
  }

  // A sample counts as zero if it lies more than a pixel outside the image.
  Value is_near(Value point) const { return is_between(point, -1, static_cast<double>(extent)); }
  Value inside(Value point) const { return clamp(point, {0, static_cast<float>(extent - 1)}); }

  // Returns [regions, bins, extent]: the weight of each pixel in the mean of each bin, if a bin has
  // one sample for each pixel that it spans. A run fails if a region is more than twice as large as
  // the image.
  Value adaptive_weights() const {
    Graph& graph = *size->graph;
    const std::int64_t most = 2 * divide_up(extent, count) + 2;
    const Value wanted = clamp(elementwise(fn::kCeil, {size}), {.min = 0});
    const Value samples =
        unsqueeze(cast(checked_up_to(cast(wanted, Type::kInt32), most), Type::kFloat32), {2, 3});
    const Value divisor = clamp(samples, {.min = 1});
    const Value numbers = pixel_positions(graph, most, 1);
    const Value offsets =
        divide(multiply(add(numbers, scalar(numbers, 0.5)), unsqueeze(size, {2, 3})), divisor);
    const Value points = add(unsqueeze(starts, {2, 3}), offsets);
    const Value counts =
        elementwise(fn::kAnd, {is_near(points), elementwise(fn::kLess, {numbers, samples})});
    const Value distances =
        elementwise(fn::kAbs, {subtract(inside(points), pixel_positions(graph, extent))});
    const Value shares = clamp(subtract(scalar(distances, 1), distances), {.min = 0});
    return reduce(fn::kSum, multiply(shares, divide(cast(counts, Type::kFloat32), divisor)), {2},
                  false);
  }

  std::int64_t count;
  std::int64_t extent;
  Value size;    // [regions, 1]
  Value starts;  // [regions, bins]
};

// The number of samples depends on the data, so this averages with two matrix products instead: one
// over the rows of all the images `x`, and one over the columns.
Value average_adaptively(Value x, Value images, const Bins& rows, const Bins& columns) {
  const Shape& s = x->shape();
  const Value chosen = ingot::one_hot(images, s[0], -1, scalar(x, 0), scalar(x, 1));
  const Value row_weights =
      multiply(unsqueeze(rows.adaptive_weights(), {2}), unsqueeze(chosen, {1, 3}));
  const Value lines =
      matmul(ingot::reshape(row_weights, {-1, s[0] * s[1]}), ingot::reshape(x, {s[0] * s[1], -1}));
  return matmul(unsqueeze(columns.adaptive_weights(), {1}),
                ingot::reshape(lines, {-1, rows.count, s[2], s[3]}));
}

// The first product holds a row of the image for each row of bins. Many regions are therefore taken
// in groups, so that those rows are no larger than the image, or than 1 MiB.
Value average_in_groups(Value x, Value images, const Bins& rows, const Bins& columns) {
  constexpr std::int64_t kMostGroups = 32;
  const std::int64_t regions = images->count();
  const std::int64_t each = rows.count * count_between(x->shape(), 2, 4);
  const std::int64_t group = std::max({std::max<std::int64_t>(x->count(), 1 << 18) / each,
                                       divide_up(regions, kMostGroups), std::int64_t{1}});
  if (regions <= group) return average_adaptively(x, images, rows, columns);
  Values parts;
  for (std::int64_t first = 0; first < regions; first += group) {
    const std::int64_t count = std::min(group, regions - first);
    parts.push_back(average_adaptively(x, ingot::slice(images, 0, first, count),
                                       rows.of_regions(first, count),
                                       columns.of_regions(first, count)));
  }
  return ingot::concat(parts, 0);
}

Outputs align_regions(Call& call) {
  require(call[0]->rank() == 4 && call[1]->rank() == 2 && call[1]->shape()[1] == 4 &&
              call[2]->shape() == Shape{call[1]->shape()[0]},
          "its regions {} and their images {} do not fit {}", to_string(call[1]->shape()),
          to_string(call[2]->shape()), to_string(call[0]->shape()));
  const Value x = move_channels_last(call[0]);
  check_image(x);
  const Bins rows(call, 1, "output_height", x->shape()[1]);
  const Bins columns(call, 0, "output_width", x->shape()[2]);
  const Value images = cast(checked_up_to(call[2], x->shape()[0] - 1), Type::kInt32);
  const std::string mode = call.text("mode", "avg");
  const std::int64_t ratio = call.integer("sampling_ratio", 0);
  require(mode == "avg" || (mode == "max" && ratio > 0),
          "mode '{}' is not supported with the sampling_ratio {}", mode, ratio);
  require(ratio >= 0 && ratio <= 32, "its sampling_ratio {} is not from 0 to 32", ratio);
  if (ratio == 0) return move_channels_first(average_in_groups(x, images, rows, columns));

  // ONNX takes the maximum over the weighted pixels of every sample, and not over the samples.
  const Sampling how{.outside = Sampling::Outside::kNearest,
                     .combine = mode == "max" ? fn::kMax : fn::kAdd,
                     .images = unsqueeze(images, {0, 2, 3})};
  const auto points = [&](const Bins& bins, std::int64_t number, std::int64_t other_axis) {
    const Value offset = multiply(
        bins.size, scalar(x, (static_cast<double>(number) + 0.5) / static_cast<double>(ratio)));
    return unsqueeze(add(bins.starts, offset), {0, other_axis});
  };
  Value total = nullptr;
  for (std::int64_t i = 0; i < ratio * ratio; ++i) {
    const Value row = points(rows, i / ratio, 3);
    const Value column = points(columns, i % ratio, 2);
    const Value is_near = elementwise(fn::kAnd, {rows.is_near(row), columns.is_near(column)});
    const Value each =
        select(unsqueeze(is_near, {-1}), sample(x, {rows.inside(row), columns.inside(column)}, how),
               scalar(x, 0));
    total = total != nullptr ? elementwise(how.combine, {total, each}) : each;
  }
  if (mode == "avg") total = divide(total, scalar(x, static_cast<double>(ratio * ratio)));
  return move_channels_first(ingot::squeeze(total, {0}));
}

// Imports DeformConv one tap at a time: it samples the image where that tap falls, and adds a 1 x 1
// convolution of the samples to the result. The groups of offsets become part of the batch.
Outputs deformable_convolution(Call& call) {
  const Sweeps sweeps = convolution_window(call, call[0], call[1]);
  const Shape& s = call[0]->shape();
  const std::int64_t groups = call.integer("offset_group", 1);
  const std::int64_t taps = count_between(call[1]->shape(), 2, s.size());
  const auto axes = std::ssize(sweeps);
  require(groups >= 1 && s[1] != 0 && s[1] % groups == 0,
          "{} channels do not make {} groups of offsets", s[1], groups);
  Shape points{s[0] * groups};
  for (std::size_t axis = 0; axis < sweeps.size(); ++axis)
    points.push_back(count_outputs(sweeps[axis], s[2 + axis]));
  const std::int64_t pixels = count_between(points, 1, points.size());
  const auto plane = [&](std::size_t input, std::int64_t count, std::int64_t at) {
    return ingot::reshape(
        ingot::slice(ingot::reshape(call[input], {points[0], count, pixels}), 1, at, 1), points);
  };
  Shape grouped = s;
  grouped[0] *= groups;
  grouped[1] /= groups;
  const Value x = move_channels_last(ingot::reshape(call[0], grouped));
  const Value weights =
      ingot::reshape(move_channels_last(call[1]), {call[1]->shape()[0], taps, 1, -1});

  Value sum = nullptr;
  for (std::int64_t tap = 0; tap < taps; ++tap) {
    Values coordinates;
    for (std::size_t axis = 0; axis < sweeps.size(); ++axis) {
      const Sweep& sweep = sweeps[axis];
      const std::int64_t along =
          tap / count_between(call[1]->shape(), 3 + axis, s.size()) % sweep.taps;
      const Value stops = pixel_positions(call.graph(), points[1 + axis], sweeps.size() - 1 - axis);
      const Value undeformed =
          add(multiply(stops, scalar(x, static_cast<double>(sweep.stride))),
              scalar(x, static_cast<double>(along * sweep.dilation - sweep.before)));
      coordinates.push_back(
          add(plane(2, taps * axes, tap * axes + static_cast<std::int64_t>(axis)), undeformed));
    }
    Value samples = sample(x, coordinates, {});
    if (call.optional(4) != nullptr)
      samples = multiply(samples, unsqueeze(plane(4, taps, tap), {-1}));
    samples = ingot::transpose(ingot::reshape(samples, {s[0], groups, pixels, -1}),
                               AxisOrder{0, 2, 1, 3});
    const Value part =
        convolve(ingot::reshape(samples, {s[0], pixels, 1, s[1]}), ingot::slice(weights, 1, tap, 1),
                 tap == 0 ? call.optional(3) : nullptr, {.groups = call.integer("group", 1)});
    sum = tap == 0 ? part : add(part, sum);
  }
  require(sum != nullptr, "its weights are empty");
  points[0] = s[0];
  points.push_back(-1);
  return move_channels_first(ingot::reshape(sum, points));
}

constexpr Operator kSamplingOperators[] = {
    {"DeformConv", deformable_convolution, "float32"},
    {"GridSample", grid_sample, "float32"},
    {"RoiAlign", align_regions,
     "float32; with sampling_ratio 0, only averages, and a region over twice the image's size ends "
     "the run with an error"},
};

}  // namespace

std::span<const Operator> sampling_operators() { return kSamplingOperators; }

}  // namespace ingot::onnx
