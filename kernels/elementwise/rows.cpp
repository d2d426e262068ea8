// Validates an elementwise step's broadcasting, and runs its inner loop on one row at a time.
#include "kernels/elementwise/rows.h"

#include "kernels/layout/tiling.h"

namespace ingot::kernels::elementwise {
namespace {

// Returns whether input number `operand` is read contiguously, in the same order as the output.
bool is_dense(Axes axes, std::size_t operand) {
  std::uint32_t stride = 1;
  for (std::size_t i = axes.size(); i-- > 0; stride *= axes[i].count()) {
    if (axes[i].count() != 1 && static_cast<std::uint32_t>(strides_of(axes[i])[operand]) != stride)
      return false;
  }
  return true;
}

Tiling tiling_of(Axes axes) { return Tiling::by_work(count_positions(axes), 1); }

}  // namespace

bool measure_rows(Axes axes, Widths widths, Footprint& footprint) {
  if (!is_walkable(axes)) return false;
  for (std::size_t i = 0; i < widths.inputs.size(); ++i) {
    const std::int32_t stride = strides_of(axes.back())[i];
    if ((stride != 0 && stride != 1) ||
        (widths.inputs[i] == 0 && elements_needed(axes, i).value() != 1))
      return false;
    footprint.inputs[i] = {elements_needed(axes, i), widths.inputs[i],
                           widths.inputs[i] == widths.output && is_dense(axes, i)};
  }
  footprint.output = {count_positions(axes), widths.output};
  footprint.work = count_positions(axes);
  return true;
}

std::uint32_t count_row_tiles(Axes axes) { return tiling_of(axes).tiles(); }

Status run_rows(const Call& call, Axes axes, Widths widths, RowFunction function, Range tiles,
                const void* context) {
  Row row;
  row.context = context;
  std::ranges::copy(strides_of(axes.back()), row.strides.begin());
  const Offsets down = axes.size() > 1 ? strides_of(axes[axes.size() - 2]) : Offsets{};
  for (Walk walk(axes, tiling_of(axes).items_of(tiles)); !walk.done();) {
    for (std::size_t i = 0; i < row.inputs.size(); ++i) {
      row.inputs[i] =
          call.inputs[i] + static_cast<std::size_t>(walk.offsets()[i]) * widths.inputs[i];
    }
    row.output = call.output + std::size_t{walk.position()} * widths.output;
    row.count = walk.run();
    const std::uint32_t runs = walk.runs();
    for (std::uint32_t left = runs;; row.output += std::size_t{row.count} * widths.output) {
      if (!function(row)) return {.code = Code::kDivisionByZero};
      if (--left == 0) break;
#pragma GCC unroll 3
      for (std::size_t i = 0; i < row.inputs.size(); ++i)
        row.inputs[i] += std::ptrdiff_t{down[i]} * widths.inputs[i];
    }
    walk.next(runs);
  }
  return {};
}

}  // namespace ingot::kernels::elementwise
