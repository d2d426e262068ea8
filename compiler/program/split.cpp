// Works out which bytes each row touches, for per-item steps, strided walks and sliding windows.
#include "compiler/program/split.h"

#include "compiler/ir/view.h"
#include "compiler/program/strides.h"

namespace ingot {
namespace {

// Returns the axis to split into rows: the first with an extent above 1, skipping the batch axis of
// a rank-4 shape. Returns the rank if there is no such axis.
std::size_t find_row_axis(const Shape& shape) {
  const auto first = shape.begin() + (shape.size() == 4 ? 1 : 0);
  return static_cast<std::size_t>(std::find_if(first, shape.end(), [](auto n) { return n > 1; }) -
                                  shape.begin());
}

std::int64_t bytes_of(const Node& node) { return static_cast<std::int64_t>(node.type.bytes()); }

RowSpan row_span_of(const Strided& operand, const Shape& shape, std::size_t axis) {
  const auto size = static_cast<std::int64_t>(element_bytes(operand.element));
  RowSpan span{size, size * operand.strides[axis], size * operand.strides[0]};
  for (std::size_t inner = axis + 1; inner < shape.size(); ++inner)
    span.extent += size * (shape[inner] - 1) * operand.strides[inner];
  return span;
}

}  // namespace

SharedRows split_items(Value x, const Node& result, std::uint32_t items,
                       std::function<Bytes(std::uint32_t)> params) {
  // A 1 x 1 convolution becomes a matmul on a 2-D view of its image, so use the image's own rows.
  const Shape& shape = (x->is<op::View>() && x->rank() == 2 ? x->inputs[0] : x)->shape();
  const std::size_t axis = find_row_axis(shape);
  std::uint32_t count = narrow(count_between(shape, 0, std::min(axis + 1, shape.size())));
  if (items % count != 0) count = items;
  return split_lines(x, result, count,
                     [params = std::move(params), each = items / count](std::uint32_t rows) {
                       return params(rows * each);
                     });
}

SharedRows split_lines(Value x, const Node& result, std::uint32_t lines,
                       std::function<Bytes(std::uint32_t)> params) {
  if (lines == 1) return nullptr;
  return std::make_shared<Rows>(
      Rows{.per_image = lines,
           .inputs = {RowSpan::dense(bytes_of(*x) / lines, lines)},
           .output = RowSpan::dense(bytes_of(result) / lines, lines),
           .params = [params = std::move(params)](Range rows) { return params(rows.size()); }});
}

SharedRows split_walk(const Shape& shape, const std::vector<Strided>& operands, std::size_t walked,
                      std::function<Bytes(std::vector<fb::Axis>)> params) {
  const std::size_t axis = find_row_axis(shape);
  const auto runs_backwards = [](const Strided& x) { return std::ranges::min(x.strides) < 0; };
  if (axis == shape.size() || std::ranges::any_of(operands, runs_backwards)) return nullptr;
  auto rows = std::make_shared<Rows>(Rows{.images = narrow(count_between(shape, 0, axis)),
                                          .per_image = narrow(shape[axis]),
                                          .output = row_span_of(operands.back(), shape, axis)});
  std::vector<Shape> strides;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (i + 1 < operands.size()) rows->inputs.at(i) = row_span_of(operands[i], shape, axis);
    if (i < walked) strides.push_back(operands[i].strides);
  }
  rows->params = [params = std::move(params), shape, strides, axis](Range band) {
    Shape part = shape;
    part[0] = 1;
    part[axis] = band.size();
    return params(walk_over(part, strides));
  };
  return rows;
}

void widen_rows(Rows& rows, const Shape& whole, const Shape& part, std::int64_t first) {
  const std::size_t axis = find_row_axis(whole);
  if (axis != find_row_axis(part) || whole[axis] == part[axis] ||
      (axis != 0 && whole[0] != part[0]))
    return;
  const std::int64_t before = first / dense_strides(whole)[axis];
  for (std::optional<RowSpan>& span : rows.inputs) {
    if (!span) continue;
    span->origin = -before * span->row_stride;
    span->limit = (part[axis] - 1) * span->row_stride + span->extent;
  }
  rows.output.origin = -before * rows.output.row_stride;
  rows.active = {narrow(before), narrow(before + part[axis])};
  rows.per_image = narrow(whole[axis]);
}

fb::Window window_of(const Node& node, const Window& window) {
  const auto sweep = [&](std::size_t axis) -> fb::Sweep {
    const Sweep& s = window.at(axis - 1);
    return {narrow(node.inputs[0]->shape()[axis]),
            narrow(node.shape()[axis]),
            narrow(s.taps),
            narrow(s.stride),
            narrow(s.dilation),
            narrow(s.before)};
  };
  return {narrow(node.shape()[0]), sweep(1), sweep(2)};
}

SharedRows split_window(const Node& node, const fb::Window& window,
                        std::function<Bytes(const fb::Window&)> params) {
  // An image with a single row is split along its columns instead.
  const bool is_flat = window.rows().input() == 1 && window.rows().output() == 1;
  const fb::Sweep sweep = is_flat ? window.columns() : window.rows();
  const std::int64_t span = std::int64_t{sweep.taps() - 1} * sweep.dilation() + 1;
  const auto start_of = [sweep](std::uint32_t row) {
    return std::int64_t{row} * sweep.stride() - sweep.before();
  };
  const std::int64_t image = bytes_of(*node.inputs[0]) / window.batch();
  const std::int64_t row = image / sweep.input();
  return std::make_shared<Rows>(Rows{
      .images = window.batch(),
      .per_image = sweep.output(),
      .inputs = {RowSpan{span * row, sweep.stride() * row, image, start_of(0) * row, image, row}},
      .output = RowSpan::dense(bytes_of(node) / window.batch() / sweep.output(), sweep.output()),
      .params = [=, params = std::move(params)](Range band) {
        const std::int64_t start = start_of(band.begin);
        const std::int64_t first = std::clamp<std::int64_t>(start, 0, sweep.input() - 1);
        const std::int64_t end =
            std::clamp<std::int64_t>(start_of(band.end - 1) + span, 1, sweep.input());
        // A band that falls entirely in the padding after the image is described as falling in
        // padding before the image, which gives the same result.
        const std::int64_t before =
            start <= first ? first - start : start_of(band.end - 1) + span - start;
        const fb::Sweep cut{narrow(end - first), band.size(),      sweep.taps(),
                            sweep.stride(),      sweep.dilation(), narrow(before)};
        return params({1, is_flat ? window.rows() : cut, is_flat ? cut : window.columns()});
      }});
}

}  // namespace ingot
