// A walk iterates over a multi-dimensional index space in row-major order, and tracks a strided
// offset into each of three operands. A stride of zero broadcasts an operand, permuted strides
// transpose it, and a negative stride reverses it.
#pragma once

#include <ingot/kernel.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "kernels/layout/walk_generated.h"

namespace ingot {

using Axes = std::span<const fb::Axis>;
using Offsets = std::array<std::int32_t, 3>;

inline Offsets strides_of(const fb::Axis& axis) { return {axis.a(), axis.b(), axis.c()}; }

// Returns whether there are 1 to kMaxRank axes, with 1 to kMaxRegionBytes positions in total.
// Everything else in this file requires axes that pass this check.
bool is_walkable(Axes axes);

inline std::uint32_t count_positions(Axes axes) {
  std::uint32_t positions = 1;
  for (const fb::Axis& axis : axes) positions *= axis.count();
  return positions;
}

// Returns the number of elements that operand number `operand` must hold if the walk starts at its
// element `origin`. Returns UINT64_MAX if the walk would reach a negative offset.
Count elements_needed(Axes axes, std::size_t operand, std::uint32_t origin = 0);

// Iterates over a range of positions in runs, each of which is a sequence of consecutive positions
// along the innermost axis. `offsets()` gives the start of the run and `run()` gives its length:
//
//   for (Walk walk(axes, range); !walk.done(); walk.next()) use(walk.offsets(), walk.run());
class Walk {
 public:
  Walk(Axes axes, Range positions);

  bool done() const { return position_ == end_; }
  std::uint32_t position() const { return position_; }
  const Offsets& offsets() const { return offsets_; }
  std::uint32_t run() const {
    return std::min(end_ - position_, axes_.back().count() - indices_[axes_.size() - 1]);
  }
  // Returns how many whole runs start here and follow each other along the second axis from the
  // end, or 1 if this run is not whole. A caller may handle them together, and then skip them all.
  std::uint32_t runs() const;
  void next(std::uint32_t runs = 1);

 private:
  void move(std::size_t axis, std::int32_t distance);

  Axes axes_;
  std::uint32_t position_;
  std::uint32_t end_;
  std::array<std::uint32_t, kMaxRank> indices_;  // Only those of the axes are set.
  Offsets offsets_;
};

}  // namespace ingot
