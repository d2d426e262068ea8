// The runner's place in a repeat of bands, which control.fbs describes.
#pragma once

#include <ingot/kernel.h>
#include "format/schema.h"
#include "format/structure.h"
#include "kernels/control/control_generated.h"

namespace ingot {

inline constexpr std::uint32_t kCursorBytes = 3;
inline constexpr std::uint32_t kMostBandTurns = 4096;

inline fb::Operand cursor_operand() { return {0, kCursorBytes, fb::Region::Cursor}; }

inline std::uint32_t turn_at(const std::byte* cursor) {
  return std::to_integer<std::uint32_t>(cursor[0]) | std::to_integer<std::uint32_t>(cursor[1]) << 8;
}

// Returns the table of the repeat that step `end` of a verified plan ends.
inline const fb::Bands& bands_ending_at(const fb::Plan& root, std::size_t end) {
  const fb::Step& step = at(&required(root.steps()), end);
  return *flatbuffers::GetRoot<fb::Bands>(constants_of(root) + required(step.params()).offset());
}

// Returns the band at `cursor`, or null unless it is one of the step `to_end` before the end.
inline const fb::Band* band_at(const std::byte* cursor, const fb::Bands& table,
                               std::uint32_t to_end) {
  const auto index = std::to_integer<std::uint32_t>(cursor[2]);
  const auto& bands = required(table.bands());
  return index < bands.size() && bands[index]->to_end() == to_end ? bands[index] : nullptr;
}

inline std::int32_t shift_of_input(const fb::Band& band, std::size_t input) {
  return (input == 0 ? band.input_shift() : 0) +
         (input == band.other_input() ? band.other_shift() : 0);
}

// Returns the `extent` that starts `shift` bytes after `operand`.
inline fb::Operand shifted(const fb::Operand& operand, std::int32_t shift, const Extent& extent) {
  return {operand.offset() + static_cast<std::uint32_t>(shift),
          static_cast<std::uint32_t>(extent.bytes()), operand.region()};
}

// Returns the parameter block of `band`. Its size is not stored, so it reaches as far as it can.
inline std::span<const std::byte> params_of_band(const fb::Plan& root, const fb::Band& band) {
  return {constants_of(root) + band.params(), root.constants()->size() - band.params()};
}

}  // namespace ingot
