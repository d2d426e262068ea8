// The ways in which steps split into rows. Each gives null if the step does not.
#pragma once

#include "compiler/ir/shapes.h"
#include "compiler/program/lowering.h"
#include "kernels/layout/walk_generated.h"
#include "kernels/layout/window_generated.h"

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

// Parameters that see `shape` as [outer][count][inner], with the axes from `first` to before `end`
// in the middle.
template <typename Params>
Params lines_of(const Shape& shape, std::size_t first, std::size_t end) {
  return {.outer = narrow(count_between(shape, 0, first)),
          .count = narrow(count_between(shape, first, end)),
          .inner = narrow(count_between(shape, end, shape.size()))};
}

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
