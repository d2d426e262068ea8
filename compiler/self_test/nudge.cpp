#include "compiler/self_test/nudge.h"

#include <bit>
#include <cmath>

namespace ingot {
namespace {

int draw_units(Random& random) {
  const std::uint32_t draw = random.next();
  const auto size = static_cast<int>(22 + (draw & 0xFFFF) % 24);
  return draw >> 31 != 0 ? size : -size;
}

float moved(float value, int units) {
  const auto result =
      std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) + static_cast<std::uint32_t>(units));
  if (std::isnormal(value) && std::isnormal(result)) return result;
  return std::abs(value) < 1 ? std::copysign(0.0F, value) : value;
}

}  // namespace

Nudge::Nudge(std::span<float> values, Random& random, int direction)
    : values_(values), random_(random), direction_(direction) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const int units = direction * draw_units(random);
    const float original = std::exchange(values[i], moved(values[i], units));
    if (moved(values[i], -units) != original && !std::isnan(original))
      lost_.emplace_back(i, original);
  }
}

void Nudge::undo() const {
  Random random = random_;
  for (float& value : values_) value = moved(value, -direction_ * draw_units(random));
  for (const auto& [position, original] : lost_) values_[position] = original;
}

}  // namespace ingot
