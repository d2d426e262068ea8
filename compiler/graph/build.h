// The functions that add nodes to their operands' graph. Each checks its operands, infers the
// result's type, and throws an `Error` that a model's author can act on. Axes may count from the
// end.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/error.h"
#include "compiler/graph/functions.h"
#include "compiler/graph/graph.h"

namespace ingot {

using AxisList = std::vector<std::int64_t>;
using AxisOrder = std::vector<std::size_t>;

// Shapes and constants.

std::size_t resolve_axis(std::int64_t axis, std::size_t rank);
// For each of `rank` axes, whether it is listed. None may be listed twice.
std::vector<bool> resolve_axes(const AxisList& axes, std::size_t rank);
// 0, 1, ..., rank - 1.
AxisList all_axes(std::size_t rank);
// The product of the extents from `first` to before `end`.
std::int64_t count_between(const Shape& shape, std::size_t first, std::size_t end);
// With leading ones up to `rank`.
Shape with_rank(Shape shape, std::size_t rank);
Shape broadcast_shapes(const Shape& a, const Shape& b);
// The order that undoes this one.
AxisOrder inverse(const AxisOrder& order);

Value scalar(Graph& graph, Type type, double value);
// Of the type of `like`.
Value scalar(Value like, double value);
// The int64 list 0, 1, ..., count - 1.
Value positions(Graph& graph, std::int64_t count);
// The one number in all of a constant's elements, if there is one.
std::optional<double> uniform_value(Value x);
// Whether it is a float32 constant that holds an infinity or a NaN.
bool has_non_finite(Value x);

// Movement.

// One extent may be -1, for whatever is left.
Value reshape(Value x, Shape shape);
Value squeeze(Value x, const AxisList& axes);
// The axes are the result's.
Value unsqueeze(Value x, const AxisList& axes);
Value with_quantization(Value x, std::optional<Quantization> quantization);
Value transpose(Value x, const AxisList& order);
Value transpose(Value x, const AxisOrder& order);
Value swap_last_axes(Value x);
// `count` positions on one axis.
Value slice(Value x, std::size_t axis, std::int64_t start, std::int64_t count,
            std::int64_t step = 1);
// As Python's x[start:stop:step] on one axis.
Value slice_between(Value x, std::size_t axis, std::int64_t start, std::int64_t stop,
                    std::int64_t step);
Values split(Value x, std::int64_t axis, const Shape& sizes);
Value broadcast_to(Value x, const Shape& shape);
Value tile(Value x, const Shape& repeats);
Value concat(Values parts, std::int64_t axis);
// Along a new axis.
Value stack(Values parts, std::int64_t axis);

// Arithmetic.

// The inputs have one type. Narrow integers are computed as int32 and cut back, and float16 as
// float32 and rounded.
Value elementwise(const Function& function, Values inputs);
Value add(Value a, Value b);
Value subtract(Value a, Value b);
Value multiply(Value a, Value b);
Value divide(Value a, Value b);
Value negate(Value x);
Value clamp(Value x, Activation bounds);
Value select(Value condition, Value if_true, Value if_false);
Value cast(Value x, Type type);
// The same bits as another type of that size.
Value bit_cast(Value x, Type type);
// `rounding` is fn::kQuantizeEven or fn::kQuantizeAway.
Value quantize(Value x, Type type, const Quantization& quantization, const Function& rounding);
// By the quantisation that `x` carries.
Value dequantize(Value x);

Value reduce(const Function& function, Value x, const AxisList& axes, bool keeps_axes);
// `function` is fn::kArgMin or fn::kArgMax. The result is int64.
Value find_extreme(const Function& function, Value x, std::int64_t axis, bool keeps_axis,
                   bool last_of_ties = false);
struct ScanOptions {
  bool is_exclusive = false;
  bool is_reversed = false;
};
// The running fn::kSum or fn::kProd.
Value cumulate(const Function& function, Value x, std::int64_t axis, ScanOptions options = {});
// The int64 positions of the k largest or smallest elements, best first. Of equals the earlier
// wins.
Value top_k_positions(Value x, std::int64_t axis, std::int64_t k, bool takes_largest = true);
Value softmax(Value x, std::int64_t axis, bool log = false);

// As numpy.matmul, but for what `options` add. The bias may be null.
Value matmul(Value a, Value b, Value bias = nullptr, op::Matmul options = {});
// The int32 sums of int8 operands with no zero points.
Value wide_matmul(Value a, Value b, Value bias = nullptr, bool b_is_transposed = false);
// Throws unless the bias, which may be null, and the scales suit a product with so many outputs.
void check_bias_and_scales(Value bias, const std::optional<IntegerArithmetic>& integer,
                           std::int64_t outputs);

// Look-ups. With `wraps`, a negative index counts from the end.

Value gather(Value table, Value indices, std::int64_t axis, std::int64_t batch_axes = 0,
             bool wraps = true);
// The same integers, as int64. One that is negative or above `most` ends the run, as a bad index.
Value checked_up_to(Value x, std::int64_t most);
// The last axis of `indices` holds coordinates.
Value gather_nd(Value table, Value indices, std::int64_t batch_axes = 0, bool wraps = true);
Value gather_elements(Value table, Value indices, std::int64_t axis);
// The mirrors of those two: a copy of the table with the updates in the places that they would
// read. `combine` is null to replace, or fn::kAdd, kMul, kMin or kMax.
Value scatter_nd(Value table, Value indices, Value updates, const Function* combine = nullptr,
                 bool wraps = true);
Value scatter_elements(Value table, Value indices, Value updates, std::int64_t axis,
                       const Function* combine = nullptr);
// `on` where a new axis of `depth` positions meets the index, and `off` elsewhere.
Value one_hot(Value indices, std::int64_t depth, std::int64_t axis, Value off, Value on);
// A float32 row for each of `count` bags. The weights may be null.
Value gather_bags(Value table, Value indices, Value offsets, Value weights, std::int64_t count,
                  const op::Bags& bags);
// Throws unless they are sorted and none is NaN.
void check_boundaries(const Tensor& boundaries);
Value bucketize(Value x, Value boundaries, op::Bucketize options, Type result);

}  // namespace ingot
