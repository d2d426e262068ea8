// Helpers that build the `Rows` of a step, which tell the memory planner how to run the step in
// bands. Each `split_` function returns null if the step cannot be split.
#pragma once

#include "compiler/ir/shapes.h"
#include "compiler/program/lowering.h"
#include "kernels/layout/walk_generated.h"
#include "kernels/layout/window_generated.h"

namespace ingot {

using SharedRows = std::shared_ptr<Rows>;

// Splits a step that processes `items` equal pieces of `x` independently, such as its pixels, and
// writes one piece of `result` for each. `params` returns the parameter block for a given number of
// pieces.
SharedRows split_items(Value x, const Node& result, std::uint32_t items,
                       std::function<Bytes(std::uint32_t items)> params);

// The same, where each piece is a row, whatever the shapes are.
SharedRows split_lines(Value x, const Node& result, std::uint32_t lines,
                       std::function<Bytes(std::uint32_t lines)> params);

// One operand of a strided loop nest (a walk): its stride on each axis, and its element type.
struct Strided {
  Shape strides;
  Type element;
};

// Splits a step that is a strided loop nest (a walk) over `shape`. The last of `operands` is the
// step's output. `params` receives a band's loop axes, with the strides of the first `walked`
// operands, and returns the parameter block.
SharedRows split_walk(const Shape& shape, const std::vector<Strided>& operands, std::size_t walked,
                      std::function<Bytes(std::vector<fb::Axis>)> params);

// Adjusts `rows` for a step that writes a block of shape `part` into a larger tensor of shape
// `whole`, starting at element `first`. Afterwards `rows` is numbered by the rows of `whole`, and
// `rows.active` says which of them the step writes.
void widen_rows(Rows& rows, const Shape& whole, const Shape& part, std::int64_t first);

// `window_of` converts the window of a convolution or pooling node to the kernels' form.
// `split_window` splits such a step by output rows; `params` receives the window of one band.
fb::Window window_of(const Node& node, const Window& window);
SharedRows split_window(const Node& node, const fb::Window& window,
                        std::function<Bytes(const fb::Window&)> params);

// Returns kernel parameters that view `shape` as [outer][count][inner], where `count` covers the
// axes in [first, end).
template <typename Params>
Params lines_of(const Shape& shape, std::size_t first, std::size_t end) {
  return {.outer = narrow(count_between(shape, 0, first)),
          .count = narrow(count_between(shape, first, end)),
          .inner = narrow(count_between(shape, end, shape.size()))};
}

// Returns a function that takes a new value for `field`, and serialises `params` with that value.
template <typename Params, typename Field>
auto varying(const Params& params, Field Params::* field) {
  return [params, field](Field value) {
    Params changed = params;
    changed.*field = std::move(value);
    return serialize_params(changed);
  };
}

}  // namespace ingot
