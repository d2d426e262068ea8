// The footprints and tiles of framing and of filter banks, which the micro family shares.
#pragma once

#include "kernels/entry/entry.h"
#include "kernels/spectrum/spectrum_generated.h"

namespace ingot::kernels::spectrum {

// The sizes of the elements of a kernel's two inputs and of its output.
struct Widths {
  std::uint8_t input;
  std::uint8_t weight;
  std::uint8_t output;
};

// These return the verified parameters, or null if they are not valid.
const fb::Frames* measure_frames(std::span<const std::byte> params, Footprint& footprint,
                                 Widths widths);
const fb::Bank* measure_bank(std::span<const std::byte> params, Footprint& footprint,
                             Widths widths);

// A tile is one frame, or one line.
std::uint32_t count_frames(const Call& call);
std::uint32_t count_bank_lines(const Call& call);

// Returns where a frame starts in the input. Frames are numbered through all the lines.
inline std::size_t start_of(const fb::Frames& p, std::uint32_t frame) {
  return std::size_t{frame / p.frames()} * p.samples() + std::size_t{frame % p.frames()} * p.hop();
}

}  // namespace ingot::kernels::spectrum
