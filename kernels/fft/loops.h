// The interface between the Fourier kernels and the loops of each instruction set.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "kernels/simd/dispatch.h"

namespace ingot::kernels::fft {

inline constexpr std::uint32_t kMostPoints = 1 << 19;
inline constexpr std::size_t kMostStages = 12;

// The transform of one line, as fft.fbs defines it.
template <typename T>
struct Line {
  const T* input;
  std::uint32_t length;
  T* output;
  const T* table;
  std::span<const std::uint16_t> radices;
  std::uint32_t points;
  bool is_inverse;
  float scale;
};

// The loops for numbers of type `T`. kernels/fft/stages.h explains them.
template <typename T>
struct Passes {
  void (*transform)(const Line<T>& line);
  std::uint32_t (*split)(const Line<T>& line, const T* twiddles, std::uint32_t first);
  std::uint32_t (*merge)(const Line<T>& line, const T* twiddles, std::uint32_t first);
};

struct Loops {
  Passes<float> floats;
  Passes<std::int16_t> int16;
};
INGOT_VARIANTS(Loops, loops_for)

// Computes the spectrum of a real line whose radices are all 2 or 4, which takes less code.
// `twiddles` is the last part of its table.
void transform_real_by_twos(const Line<std::int16_t>& line, const std::int16_t* twiddles);

// With DSP or Helium, mcu.cpp defines these for float and int16.
template <typename T, bool kHasOddRadices = true>
void transform_on_mcu(const Line<T>& line);
template <typename T>
std::uint32_t split_on_mcu(const Line<T>& line, const T* twiddles, std::uint32_t first);
template <typename T>
std::uint32_t merge_on_mcu(const Line<T>& line, const T* twiddles, std::uint32_t first);

// Gives the place of each butterfly of the first stage in turn. Butterfly j reads the points j,
// j + points / radix and so on, and belongs at j with its digits reversed. With the radices 4, 2
// and 3, the places are 0, 8, 16, 4, 12 and 20.
class DigitReversal {
 public:
  explicit DigitReversal(std::span<const std::uint16_t> radices) : radices_(radices) {
    for (std::uint32_t stage = 0, span = 1; stage < radices.size(); span *= radices[stage++]) {
      spans_[stage] = span;
      digits_[stage] = 0;
    }
  }

  // Calls `visit(place)` for each butterfly. The last digit changes fastest, and stays in
  // registers.
  template <typename Visit>
  [[gnu::always_inline]] void for_each(Visit visit) {
    const std::size_t last = radices_.size() - 1;
    const std::uint32_t step = spans_[last];
    const std::uint32_t reach = last != 0 ? step * radices_[last] : 1;
    std::uint32_t place = 0;
    do {
      for (std::uint32_t at = place; at < reach; at += step) visit(at);
    } while ((place = advance(last)) != 0);
  }

  std::uint32_t next() {
    const std::uint32_t place = place_;
    advance(radices_.size());
    return place;
  }

 private:
  // Counts up with the digits before `end`, and returns the new place.
  std::uint32_t advance(std::size_t end) {
    for (std::size_t stage = end; stage-- > 1;) {
      place_ += spans_[stage];
      if (++digits_[stage] != radices_[stage]) break;
      digits_[stage] = 0;
      place_ -= spans_[stage] * radices_[stage];
    }
    return place_;
  }

  std::span<const std::uint16_t> radices_;
  std::array<std::uint32_t, kMostStages> spans_;
  std::array<std::uint8_t, kMostStages> digits_;
  std::uint32_t place_ = 0;
};

}  // namespace ingot::kernels::fft
