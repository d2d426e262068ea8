// Validates the axes of a walk, and steps through their positions.
#include "kernels/layout/walk.h"

namespace ingot {

bool is_walkable(Axes axes) {
  if (axes.empty() || axes.size() > kMaxRank) return false;
  Count positions = 1;
  for (const fb::Axis& axis : axes) positions = positions * axis.count();
  return positions.value() >= 1 && positions.value() <= kMaxRegionBytes;
}

Count elements_needed(Axes axes, std::size_t operand, std::uint32_t origin) {
  // The axes' counts sum to less than 2^32 and the strides are int32, so `lowest` and `highest`
  // cannot overflow.
  std::int64_t lowest = origin;
  std::int64_t highest = origin;
  for (const fb::Axis& axis : axes) {
    const std::int64_t span = std::int64_t{strides_of(axis)[operand]} * (axis.count() - 1);
    (span < 0 ? lowest : highest) += span;
  }
  return lowest < 0 ? UINT64_MAX : static_cast<std::uint64_t>(highest) + 1;
}

Walk::Walk(Axes axes, Range positions)
    : axes_(axes), position_(positions.begin), end_(positions.end) {
  offsets_[0] = offsets_[1] = offsets_[2] = 0;
  std::uint32_t rest = position_;
  for (std::size_t axis = axes_.size(); axis-- > 0;) {
    indices_[axis] = 0;
    if (rest == 0) continue;
    move(axis, static_cast<std::int32_t>(rest % axes_[axis].count()));
    rest /= axes_[axis].count();
  }
}

std::uint32_t Walk::runs() const {
  const std::size_t last = axes_.size() - 1;
  if (last == 0 || run() != axes_[last].count()) return 1;
  return std::min((end_ - position_) / run(), axes_[last - 1].count() - indices_[last - 1]);
}

void Walk::next(std::uint32_t runs) {
  position_ += runs * run();
  if (done()) return;
  std::size_t axis = axes_.size() - 1;
  if (runs != 1) move(axis - 1, static_cast<std::int32_t>(runs - 1));
  do {
    move(axis, -static_cast<std::int32_t>(indices_[axis]));
    --axis;
  } while (indices_[axis] + 1 == axes_[axis].count());
  move(axis, 1);
}

void Walk::move(std::size_t axis, std::int32_t distance) {
  indices_[axis] += static_cast<std::uint32_t>(distance);
  const Offsets strides = strides_of(axes_[axis]);
  for (std::size_t i = 0; i < strides.size(); ++i) offsets_[i] += strides[i] * distance;
}

}  // namespace ingot
