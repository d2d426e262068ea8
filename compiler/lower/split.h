// The ways in which steps split into rows. Each gives null if the step does not.
#pragma once

#include "compiler/lower/lowering.h"
#include "kernels/common/walk_generated.h"
#include "kernels/common/window_generated.h"
#include "kernels/reduce/accumulate_generated.h"

namespace ingot {

using SharedRows = std::shared_ptr<Rows>;

// For a step that does the same to each of `items` pieces of `x`, such as its pixels, and writes a
// piece of `result` for each. `params` is for so many pieces.
SharedRows split_items(Value x, const Node& result, std::uint32_t items,
                       std::function<Bytes(std::uint32_t items)> params);

// An operand of a strided walk.
struct Strided {
  Shape strides;
  Type element;
};

// For a step that walks over `shape`. The last operand is its output, and `params` gets the walk of
// the first `walked` ones.
SharedRows split_walk(const Shape& shape, const std::vector<Strided>& operands, std::size_t walked,
                      std::function<Bytes(std::vector<fb::Axis>)> params);

// Counts in the rows of `whole` those of a walk that writes only a `part` of that, from element
// `first` on.
void widen_rows(Rows& rows, const Shape& whole, const Shape& part, std::int64_t first);

// For a step whose window sweeps its first input.
fb::Window window_of(const Node& node, const Window& window);
SharedRows split_window(const Node& node, const fb::Window& window,
                        std::function<Bytes(const fb::Window&)> params);

// For a step that reduces the axes of its first input from `first` to before `end`. `params` say
// how; this fills in their sizes.
SharedRows split_reduction(const Node& node, std::size_t first, std::size_t end,
                           fb::AccumulateT params);

// Serialises `params` with another value for one field.
template <typename Params, typename Field>
auto varying(const Params& params, Field Params::* field) {
  return [params, field](Field value) {
    Params changed = params;
    changed.*field = std::move(value);
    return serialize_params(changed);
  };
}

}  // namespace ingot
