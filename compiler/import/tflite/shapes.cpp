// Imports the TFLite operators that rearrange elements without arithmetic.
#include <algorithm>

#include "compiler/import/tflite/parts.h"
#include "compiler/import/tflite/quantized.h"
#include "compiler/import/tflite/tables.h"

namespace ingot::tflite {
namespace {

Outputs reshape(const Call& call) {
  if (call.optional(1) != nullptr && call[1]->rank() == 1)
    return sized::reshape(call[0], call.sizes(1));
  const std::vector<std::int32_t> shape = call.options<ReshapeOptions>().new_shape;
  // Old converters wrote the shape of a scalar as [0].
  return sized::reshape(call[0],
                        shape == std::vector{0} ? Sizes() : Sizes(shape.begin(), shape.end()));
}

Outputs squeeze(const Call& call) {
  const std::vector<std::int32_t> axes = call.options<SqueezeOptions>().squeeze_dims;
  return axes.empty() ? sized::squeeze_all(call[0])
                      : sized::squeeze(call[0], {axes.begin(), axes.end()});
}

Value list(const Call& call, const Shape& numbers) {
  return cast(call.graph().add_constant(Tensor::of({std::ssize(numbers)}, numbers)),
              call.output().element);
}

Outputs concatenation(const Call& call) {
  const auto options = call.options<ConcatenationOptions>();
  require(options.activation == FusedActivation::NONE, "a fused activation is not supported");
  Values parts = call.inputs();
  for (Value& part : parts) {
    if (part->type.quantization == call.output().quantization) continue;
    require(call.is_unsigned(), "its inputs and output differ in scale");
    part = rescale_part(part, scale_of(call.output()));
  }
  return concat(parts, options.axis);
}

Outputs pack(const Call& call) { return stack(call.inputs(), call.options<PackOptions>().axis); }

Values split_evenly(const Call& call, Value x, std::int64_t axis) {
  const std::int64_t extent = x->shape()[resolve_axis(axis, x->rank())];
  return split(x, axis,
               Shape(call.output_count(), extent / static_cast<std::int64_t>(call.output_count())));
}

Outputs unpack(const Call& call) {
  const std::int64_t axis = call.options<UnpackOptions>().axis;
  Values parts = split_evenly(call, call[0], axis);
  for (Value& part : parts) part = ingot::squeeze(part, {axis});
  return parts;
}

Outputs split_unevenly(const Call& call) {
  Shape sizes = call.integers(1);
  if (const auto free = std::ranges::find(sizes, -1); free != sizes.end()) {
    std::int64_t rest = call[0]->shape()[resolve_axis(call.integer(2), call[0]->rank())];
    for (const std::int64_t size : sizes) rest -= std::clamp<std::int64_t>(size, 0, INT32_MAX);
    *free = rest;
  }
  return split(call[0], call.integer(2), sizes);
}

Outputs slice(const Call& call) {
  Value x = call[0];
  const Sizes starts = call.sizes(1, true);
  const Sizes sizes = call.sizes(2, true);
  require(starts.size() == x->rank() && sizes.size() == x->rank(),
          "its starts and sizes do not fit {}", to_string(x->shape()));
  for (std::size_t axis = 0; axis < starts.size(); ++axis) {
    const Size& start = starts[axis];
    require(start.high() >= 0, "it starts at {}", start.high());
    const Size rest = extents_of(x)[axis] - start;
    // A count of -1 means the rest.
    const Size count = sizes[axis] == -1           ? rest
                       : sizes[axis].is_constant() ? sizes[axis]
                                                   : sized::from_start(sizes[axis], rest + 1);
    x = constants_in({start, count, rest}) ? slice_parts(x, axis, start.low(), count.low())
                                           : sized::slice(x, axis, start, count);
  }
  return x;
}

// Returns the end of a strided slice whose end is given as an `offset` from its first element. A
// negative result would be read as counting back from the end of the axis, so it is replaced by
// INT32_MIN, which means before the first element.
std::int64_t end_from_offset(std::int64_t extent, std::int64_t begin, std::int64_t offset,
                             std::int64_t step) {
  const std::int64_t before = step < 0 ? -1 : 0;
  const std::int64_t end =
      std::clamp(begin < 0 ? begin + extent : begin, before, extent + before) + offset;
  return end < 0 ? INT32_MIN : end;
}

// Imports STRIDED_SLICE, which follows NumPy's indexing. Bit masks mark the entries that are an
// ellipsis, a new axis, a single index, or a range with an omitted start or end.
Outputs strided_slice(const Call& call) {
  const auto options = call.options<StridedSliceOptions>();
  const Sizes begins = call.sizes(1, true);
  const Sizes ends = call.sizes(2, true);
  const Shape steps = call.integers(3);
  require(begins.size() == ends.size() && begins.size() == steps.size() && begins.size() < 32,
          "its begins, ends and strides differ in length");
  Value x = call[0];
  std::size_t axis = 0;
  for (std::size_t i = 0; i < begins.size(); ++i) {
    const auto has = [](std::int32_t mask, std::size_t entry) { return (mask >> entry & 1) != 0; };
    if (has(options.ellipsis_mask, i)) {
      std::size_t later = 0;
      for (std::size_t j = i + 1; j < begins.size(); ++j)
        later += has(options.new_axis_mask, j) ? 0U : 1U;
      axis = std::max(axis, x->rank() - std::min(later, x->rank()));
    } else if (has(options.new_axis_mask, i)) {
      x = unsqueeze(x, {static_cast<std::int64_t>(axis++)});
    } else {
      require(axis < x->rank(), "it indexes more axes than {} has", to_string(call[0]->shape()));
      const Size extent = extents_of(x)[axis];
      const auto in_int32 = [](const Size& position) {
        return smaller_of(larger_of(position, INT32_MIN), INT32_MAX);
      };
      const Size begin =
          has(options.begin_mask, i) ? (steps[i] > 0 ? 0 : INT32_MAX) : in_int32(begins[i]);
      if (has(options.shrink_axis_mask, i)) {
        const Size at = begin.low() >= 0 ? begin : sized::from_start(begin, extent);
        x = ingot::squeeze(sized::slice(x, axis, at, 1), {static_cast<std::int64_t>(axis)});
        continue;
      }
      Size end = in_int32(ends[i]);
      if (options.offset) {
        require(constants_in({extent, begin, end}).has_value(),
                "its offset form needs fixed positions");
        end = end_from_offset(extent.low(), begin.low(), end.low(), steps[i]);
      }
      if (has(options.end_mask, i)) end = steps[i] > 0 ? INT32_MAX : INT32_MIN;
      x = sized::slice_between(x, axis++, begin, end, steps[i]);
    }
  }
  return x;
}

Outputs broadcast_shape(const Call& call) {
  return list(call, broadcast_shapes(call.integers(0), call.integers(1)));
}

Outputs rank(const Call& call) {
  return scalar(call.graph(), call.output().element, static_cast<double>(call[0]->rank()));
}

constexpr Operator kShapeOperators[] = {
    {"BROADCAST_ARGS", broadcast_shape, "of constants"},
    {"BROADCAST_TO",
     [](const Call& c) -> Outputs { return sized::broadcast_to(c[0], c.sizes(1)); }},
    {"CONCATENATION", concatenation,
     "no fused activation; int8 inputs have the output's scale and zero point"},
    {"EXPAND_DIMS", [](const Call& c) -> Outputs { return unsqueeze(c[0], {c.integer(1)}); }},
    {"FILL", [](const Call& c) -> Outputs { return sized::broadcast_to(c[1], c.sizes(0)); }},
    {"PACK", pack},
    {"RANK", rank},
    {"RESHAPE", reshape},
    {"SHAPE",
     [](const Call& c) -> Outputs {
       return vector_of(c.graph(), extents_of(c[0]), c.output().element);
     }},
    {"SLICE", slice},
    {"SPLIT", [](const Call& c) -> Outputs { return split_evenly(c, c[1], c.integer(0)); }},
    {"SPLIT_V", split_unevenly},
    {"SQUEEZE", squeeze},
    {"STRIDED_SLICE", strided_slice},
    {"TILE", [](const Call& c) -> Outputs { return sized::tile(c[0], c.sizes(1)); }},
    {"TRANSPOSE", [](const Call& c) -> Outputs { return transpose(c[0], c.integers(1)); }},
    {"UNPACK", unpack},
    {"ZEROS_LIKE",
     [](const Call& c) -> Outputs {
       return sized::broadcast_to(zero_of(c.graph(), c.output()), extents_of(c[0]));
     }},
};

}  // namespace

std::span<const Operator> shape_operators() { return kShapeOperators; }

}  // namespace ingot::tflite
