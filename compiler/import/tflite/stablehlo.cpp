// Imports the general padding, window, gather and scatter operators that the converters for JAX and
// PyTorch take over from StableHLO. Its specification defines them.
#include <algorithm>
#include "compiler/import/tflite/quantized.h"

namespace ingot::tflite {
namespace {

// Returns `list`, or `usual` for each of `count` entries if it is empty.
Shape one_for_each(const Shape& list, std::size_t count, std::int64_t usual) {
  require(list.empty() || list.size() == count, "the list {} should have {} entries",
          to_string(list), count);
  return list.empty() ? Shape(count, usual) : list;
}

Value dilate_all(Value x, const Shape& factors, Value value) {
  for (std::size_t axis = 0; const std::int64_t factor : one_for_each(factors, x->rank(), 1))
    x = dilate(x, axis++, factor, value);
  return x;
}

Outputs pad_between(const Call& call) {
  const auto options = call.options<StablehloPadOptions>();
  Shape factors = options.between;
  for (std::int64_t& factor : factors) factor = std::min<std::int64_t>(factor, INT32_MAX) + 1;
  return pad(dilate_all(call[0], factors, call[1]), options.before, options.after, call[1]);
}

// Returns the function with which subgraph `number` combines its two inputs, or null if it just
// gives the second.
const Function* function_of_subgraph(const Call& call, std::int32_t number) {
  const File body = call.file().subgraph(number);
  const Definitions operators = body.operators();
  const Indices inputs = body.inputs();
  require(inputs.size() == 2 && operators.size() <= 1,
          "its body is more than one operator on two numbers");
  if (operators.empty() && body.outputs() == Indices{inputs[1]}) return nullptr;
  require(!operators.empty() &&
              std::ranges::is_permutation(list_of<std::int32_t>(operators[0]->inputs()), inputs) &&
              options_of<AddOptions>(*operators[0]).activation == FusedActivation::NONE &&
              options_of<MulOptions>(*operators[0]).activation == FusedActivation::NONE,
          "its body does not just combine its two numbers");
  switch (body.builtin(*operators[0])) {
    using enum Builtin;
    case ADD:
    case STABLEHLO_ADD: return &fn::kAdd;
    case MUL:
    case STABLEHLO_MULTIPLY: return &fn::kMul;
    case MINIMUM:
    case STABLEHLO_MINIMUM:
    case LOGICAL_AND: return &fn::kMin;
    case MAXIMUM:
    case STABLEHLO_MAXIMUM:
    case LOGICAL_OR: return &fn::kMax;
    default:
      fail("the operator {} is not supported in its body", body.operator_name(*operators[0]));
  }
}

// Reduces each window of `x` one axis at a time, and combines each result with `initial`.
Value reduce_windows(const Function* function, Value x, Value initial, const Shape& sizes,
                     const Shape& strides, const Shape& dilations) {
  require(function != nullptr, "its function is not supported");
  for (std::size_t axis = 0; axis < x->rank(); ++axis) {
    const Sweep sweep{one_for_each(sizes, x->rank(), 1)[axis],
                      one_for_each(strides, x->rank(), 1)[axis],
                      one_for_each(dilations, x->rank(), 1)[axis]};
    check_window({sweep, Sweep()});
    const std::int64_t count = count_outputs(sweep, x->shape()[axis]);
    Value total = ingot::slice(x, axis, 0, count, sweep.stride);
    for (std::int64_t tap = 1; tap < sweep.taps; ++tap)
      total = elementwise(
          *function, {total, ingot::slice(x, axis, tap * sweep.dilation, count, sweep.stride)});
    x = total;
  }
  return elementwise(*function, {x, ingot::reshape(initial, {})});
}

Outputs plain_window(const Call& call) {
  constexpr std::array<const Function*, 7> kFunctions{nullptr,   &fn::kAdd, &fn::kMul, &fn::kMin,
                                                      &fn::kMax, &fn::kMin, &fn::kMax};
  const auto code = static_cast<std::size_t>(call.options<ReduceWindowOptions>().function);
  return reduce_windows(code < kFunctions.size() ? kFunctions.at(code) : nullptr,
                        unquantized(call[0]), call[1], call.integers(2), call.integers(3),
                        call.integers(4));
}

Outputs padded_window(const Call& call) {
  const auto options = call.options<StablehloReduceWindowOptions>();
  const Value x = dilate_all(unquantized(call[0]), options.input_dilations, call[1]);
  std::array<Shape, 2> sides;
  for (std::size_t i = 0;
       const std::int64_t amount : one_for_each(options.padding, 2 * x->rank(), 0))
    sides.at(i++ % 2).push_back(amount);
  return reduce_windows(function_of_subgraph(call, options.subgraph),
                        pad(x, sides[0], sides[1], call[1]), call[1], options.sizes,
                        options.strides, options.window_dilations);
}

// The windows of a table that a gather reads or a scatter writes. The table is taken as a matrix:
// its last axes, as far as every window covers them whole, make one row.
struct Windows {
  // `sizes` is a window's extent on each axis. `options` say which axes `indices` has starts for.
  template <typename Options>
  Windows(const Shape& table, Value indices, const Options& options, const Shape& sizes,
          bool clamps_starts) {
    require(sizes.size() == table.size() && std::ranges::equal(sizes, table, std::less_equal()),
            "its windows {} do not fit {}", to_string(sizes), to_string(table));
    const std::vector<bool> is_indexed = resolve_axes(options.indexed_axes, table.size());
    std::size_t outer = table.size();
    while (outer > 0 && !is_indexed[outer - 1] && sizes[outer - 1] == table[outer - 1]) --outer;
    row_size = count_between(table, outer, table.size());

    if (std::cmp_equal(options.coordinate_axis, indices->rank()))
      indices = unsqueeze(indices, {-1});
    const std::size_t at = resolve_axis(options.coordinate_axis, indices->rank());
    require(indices->shape()[at] == std::ssize(options.indexed_axes),
            "its indices {} do not fit the axes {}", to_string(indices->shape()),
            to_string(options.indexed_axes));
    batch = indices->shape();
    batch.erase(batch.begin() + static_cast<std::ptrdiff_t>(at));

    Graph& graph = *indices->graph;
    Shape grid(1 + outer, 1);
    grid[0] = count_elements(batch);
    const Shape each_window = grid;
    rows = broadcast_to(scalar(graph, Type::kInt64, 0), grid);
    is_inside = scalar(graph, Type::kBool, 1);
    for (std::size_t axis = 0; axis < outer; ++axis) {
      Shape along(outer - axis, 1);
      along[0] = grid[1 + axis] = sizes[axis];
      Value place = ingot::reshape(positions(graph, sizes[axis]), along);
      if (is_indexed[axis]) {
        const auto number = std::ranges::find(options.indexed_axes, axis,
                                              [&](std::int64_t given) {
                                                return resolve_axis(given, table.size());
                                              }) -
                            options.indexed_axes.begin();
        Value start =
            cast(ingot::reshape(ingot::slice(indices, at, number, 1), each_window), Type::kInt64);
        if (clamps_starts)
          start = elementwise(fn::kClamp,
                              {start, scalar(start, 0),
                               scalar(start, static_cast<double>(table[axis] - sizes[axis]))});
        place = add(start, place);
        const Value held = elementwise(
            fn::kClamp,
            {place, scalar(place, 0), scalar(place, static_cast<double>(table[axis] - 1))});
        is_inside = elementwise(fn::kAnd, {is_inside, elementwise(fn::kEqual, {place, held})});
      }
      rows = add(multiply(rows, scalar(rows, static_cast<double>(table[axis]))), place);
    }

    // The other operand has the batch axes, and the window's axes that are not dropped.
    shape = batch;
    const std::vector<bool> is_dropped = resolve_axes(options.dropped_axes, table.size());
    for (std::size_t axis = 0; axis < table.size(); ++axis) {
      if (!is_dropped[axis]) shape.push_back(sizes[axis]);
    }
    require(shape.size() == batch.size() + options.window_axes.size(),
            "its window's axes {} do not fit", to_string(options.window_axes));
    std::size_t next_batch = 0;
    std::size_t next_window = batch.size();
    for (const bool is_window : resolve_axes(options.window_axes, shape.size()))
      order.push_back(is_window ? next_window++ : next_batch++);
  }

  std::int64_t row_size;
  Value rows;       // [windows, outer axes...]: the rows that each window covers.
  Value is_inside;  // Whether each of `rows` is in the table.
  Shape batch;
  // The windows' elements have this shape. Transposed by `order`, they have the model's layout.
  Shape shape;
  AxisOrder order;
};

Outputs gather_windows(const Call& call) {
  const auto options = call.options<StablehloGatherOptions>();
  const Windows windows(call[0]->shape(), call[1], options, options.sizes, true);
  const Value picked =
      ingot::gather(ingot::reshape(call[0], {-1, windows.row_size}), windows.rows, 0, 0, false);
  return transpose(ingot::reshape(picked, windows.shape), windows.order);
}

// Imports STABLEHLO_SCATTER. An update outside the table goes to a spare row, which is then
// dropped.
Outputs scatter_windows(const Call& call) {
  const auto options = call.options<StablehloScatterOptions>();
  const Value table = unquantized(call[0]);
  Shape sizes;
  auto window_axis = options.window_axes.begin();
  for (const bool is_dropped : resolve_axes(options.dropped_axes, table->rank())) {
    require(is_dropped || window_axis != options.window_axes.end(), "its window has too few axes");
    sizes.push_back(is_dropped ? 1
                               : call[2]->shape()[resolve_axis(*window_axis++, call[2]->rank())]);
  }
  const Windows windows(table->shape(), call[1], options, sizes, false);
  require(call[2]->rank() == windows.order.size(), "its updates {} do not fit its indices",
          to_string(call[2]->shape()));
  const Value matrix = ingot::reshape(table, {-1, windows.row_size});
  const std::int64_t count = matrix->shape()[0];
  const Value rows =
      select(windows.is_inside, windows.rows, scalar(windows.rows, static_cast<double>(count)));
  const Value updates =
      ingot::reshape(transpose(call[2], inverse(windows.order)), {-1, windows.row_size});
  const Value updated =
      scatter_nd(slice_or_zero(matrix, 0, 0, count + 1), ingot::reshape(rows, {-1, 1}), updates,
                 function_of_subgraph(call, options.subgraph), false);
  return ingot::reshape(ingot::slice(updated, 0, 0, count), table->shape());
}

constexpr Operator kStablehloOperators[] = {
    {"DILATE", [](const Call& c) -> Outputs { return dilate_all(c[0], c.integers(1), c[2]); }},
    {"REDUCE_WINDOW", plain_window, "not quantised"},
    {"STABLEHLO_GATHER", gather_windows},
    {"STABLEHLO_PAD", pad_between},
    {"STABLEHLO_REDUCE_WINDOW", padded_window, "a sum, product, minimum or maximum; not quantised"},
    {"STABLEHLO_SCATTER", scatter_windows, "as STABLEHLO_REDUCE_WINDOW, or a replacement"},
};

}  // namespace

std::span<const Operator> stablehlo_operators() { return kStablehloOperators; }

}  // namespace ingot::tflite
