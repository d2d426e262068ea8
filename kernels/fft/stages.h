// A mixed-radix transform with decimation in time, written once for any pack of complex numbers
// (see complex.h). The first stage reads the input, and all the others work in place in the output,
// so no scratch is needed.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "kernels/fft/loops.h"
#include "kernels/math/scalar.h"

namespace ingot::kernels::fft::INGOT_ISA {

// Divides integers by `kRadix`, so that a butterfly's sums cannot overflow.
template <std::uint32_t kRadix, typename Pack, typename T = typename Pack::Element>
[[gnu::always_inline]] inline Pack shrunk(Pack x) {
  if constexpr (std::is_floating_point_v<T>) {
    return x;
  } else {
    return x.scaled(std::numeric_limits<T>::max() / T{kRadix});
  }
}

// Replaces `x` with its transform. `roots` are the stage's first entries in the table, which also
// give the direction. Radix 4 reads none, so its inverse has results 1 and 3 swapped.
template <typename Pack, std::size_t kRadix, typename T = typename Pack::Element>
[[gnu::always_inline]] inline void butterfly(std::array<Pack, kRadix>& x,
                                             [[maybe_unused]] const T* roots) {
  if constexpr (kRadix == 2) {
    x = {x[0] + x[1], x[0] - x[1]};
  } else if constexpr (kRadix == 3) {
    const Pack sum = x[1] + x[2];
    const Pack middle = x[0] - sum.half_sum(Pack{});
    const Pack side = (x[1] - x[2]).scaled(roots[3]);
    x = {x[0] + sum, middle.plus_turned(side), middle.minus_turned(side)};
  } else if constexpr (kRadix == 4) {
    const Pack even = x[0] + x[2], middle = x[0] - x[2];
    const Pack odd = x[1] + x[3], side = x[1] - x[3];
    x = {even + odd, middle.minus_turned(side), even - odd, middle.plus_turned(side)};
  } else {
    const Pack outer = x[1] + x[4], outer_gap = x[1] - x[4];
    const Pack inner = x[2] + x[3], inner_gap = x[2] - x[3];
    const Pack near = x[0] + outer.scaled(roots[2]) + inner.scaled(roots[4]);
    const Pack near_side = outer_gap.scaled(roots[3]) + inner_gap.scaled(roots[5]);
    const Pack far = x[0] + outer.scaled(roots[4]) + inner.scaled(roots[2]);
    const Pack far_side = outer_gap.scaled(roots[5]) - inner_gap.scaled(roots[3]);
    x = {x[0] + outer + inner, near.plus_turned(near_side), far.plus_turned(far_side),
         far.minus_turned(far_side), near.minus_turned(near_side)};
  }
}

// Returns which of a butterfly's outputs result `q` of `butterfly` is.
template <std::uint32_t kRadix>
[[gnu::always_inline]] inline std::uint32_t output_of(std::uint32_t q, bool is_inverse) {
  return kRadix == 4 && q % 2 != 0 && is_inverse ? 4 - q : q;
}

// Joins each `kRadix` transforms of `span` points into one. `table` is the stage's part.
template <typename Pack, std::uint32_t kRadix, typename T = typename Pack::Element>
[[gnu::noinline]] void join(const Line<T>& line, const T* table, std::uint32_t span) {
  if constexpr (kRadix == 4 && requires { &Pack::join_fours; }) {
    Pack::join_fours(line, table + 2 * kRadix, span);
  } else {
    constexpr std::uint32_t kWhole = 2 * Pack::kPoints;
    const std::size_t apart = std::size_t{2} * span;
    const bool is_inverse = line.is_inverse;
    const auto join_pack = [&](T* at, const T* twiddles, std::uint32_t count)
                               __attribute__((always_inline)) {
                                 std::array<Pack, kRadix> x;
#pragma GCC unroll 5
                                 for (std::uint32_t q = 0; q < kRadix; ++q) {
                                   x[q] = shrunk<kRadix>(Pack::load(at + q * apart, count));
                                   if (q != 0)
                                     x[q] = x[q] * Pack::load(twiddles + (q - 1) * apart, count);
                                 }
                                 butterfly(x, table);
#pragma GCC unroll 5
                                 for (std::uint32_t q = 0; q < kRadix; ++q)
                                   x[q].store(at + output_of<kRadix>(q, is_inverse) * apart, count);
                               };
    const T* const end = line.output + std::size_t{2} * line.points;
    for (T* at = line.output; at != end; at += (kRadix - 1) * apart) {
      const T* twiddles = table + 2 * kRadix;
      for (std::uint32_t left = span / Pack::kPoints; left != 0; --left) {
        join_pack(at, twiddles, kWhole);
        at += kWhole;
        twiddles += kWhole;
      }
      if (const std::uint32_t rest = 2 * span % kWhole; rest != 0) {
        join_pack(at, twiddles, rest);
        at += rest;
      }
    }
  }
}

// Loads the pack that starts at element `at` of the input, with zeros beyond its length.
template <typename Pack, typename T>
[[gnu::always_inline]] inline Pack load_padded(const Line<T>& line, std::uint32_t at) {
  if (at + 2 * Pack::kPoints <= line.length) [[likely]]
    return Pack::load(line.input + at);
  return at < line.length ? Pack::load(line.input + at, line.length - at) : Pack{};
}

// The first stage. A pack holds the same input of neighbouring butterflies, whose results lie far
// apart.
template <typename Pack, std::uint32_t kRadix, typename T = typename Pack::Element>
  requires(Pack::kPoints > 1)
[[gnu::noinline]] void begin(const Line<T>& shared) {
  const Line<T> line = shared;  // A local copy, which the output stores cannot alias.
  const std::uint32_t butterflies = line.points / kRadix;
  DigitReversal places(line.radices);
  for (std::uint32_t j = 0; j < butterflies; j += Pack::kPoints) {
    std::array<Pack, kRadix> x;
#pragma GCC unroll 5
    for (std::uint32_t q = 0; q < kRadix; ++q)
      x[q] = shrunk<kRadix>(load_padded<Pack>(line, 2 * (j + q * butterflies)));
    butterfly(x, line.table);
    std::array<std::array<T, 2 * Pack::kPoints>, kRadix> results;
#pragma GCC unroll 5
    for (std::uint32_t q = 0; q < kRadix; ++q) x[q].store(results[q].data());
    for (std::uint32_t lane = 0; lane < std::min(Pack::kPoints, butterflies - j); ++lane) {
      T* const to = line.output + std::size_t{2} * places.next();
#pragma GCC unroll 5
      for (std::uint32_t q = 0; q < kRadix; ++q) {
        T* const point = to + 2 * output_of<kRadix>(q, line.is_inverse);
        point[0] = results[q][2 * lane];
        point[1] = results[q][2 * lane + 1];
      }
    }
  }
}

// The same for packs of one float.
template <typename Pack, std::uint32_t kRadix, typename T = typename Pack::Element>
  requires(Pack::kPoints == 1)
[[gnu::noinline]] void begin(const Line<T>& line) {
  const std::size_t apart = std::size_t{2} * (line.points / kRadix);
  const T *const input = line.input, *const roots = line.table;
  const std::size_t length = line.length;
  std::size_t first = 0;
  T* const output = line.output;
  // Swapping inputs 1 and 3 turns a butterfly of four into its inverse.
  std::array<std::size_t, kRadix> offsets;
  for (std::uint32_t q = 0; q < kRadix; ++q)
    offsets[q] = output_of<kRadix>(q, line.is_inverse) * apart;
  DigitReversal(line.radices).for_each([&](std::uint32_t place) __attribute__((always_inline)) {
    std::array<Pack, kRadix> x;
#pragma GCC unroll 5
    for (std::uint32_t q = 0; q < kRadix; ++q) {
      const std::size_t at = first + offsets[q];
      if (at < (length & ~1U)) [[likely]] {
        x[q] = Pack::load(input + at);
      } else {
        x[q] = at < length ? Pack::load(input + at, 1) : Pack{};
      }
    }
    butterfly(x, roots);
    T* const to = output + std::size_t{2} * place;
#pragma GCC unroll 5
    for (std::size_t q = 0; q < kRadix; ++q) x[q].store(to + 2 * q);
    first += 2;
  });
}

// The first stage for any radix, as a plain sum for each result.
template <typename Pack, typename T = typename Pack::Element>
void begin_with_sums(const Line<T>& line) {
  const std::uint32_t radix = line.radices[0];
  const std::uint32_t butterflies = line.points / radix;
  DigitReversal places(line.radices);
  for (std::uint32_t j = 0; j < butterflies; j += Pack::kPoints) {
    const std::uint32_t lanes = std::min(Pack::kPoints, butterflies - j);
    std::array<T*, Pack::kPoints> to{};
    for (std::uint32_t lane = 0; lane < lanes; ++lane)
      to[lane] = line.output + std::size_t{2} * places.next();
    for (std::uint32_t k = 0; k < radix; ++k) {
      Pack sum{};
      for (std::uint32_t q = 0, root = 0; q < radix; ++q, root += k) {
        if (root >= radix) root -= radix;
        const Pack x = load_padded<Pack>(line, 2 * (j + q * butterflies));
        sum =
            (sum + x.scaled(line.table[2 * root])).plus_turned(x.scaled(line.table[2 * root + 1]));
      }
      std::array<T, 2 * Pack::kPoints> results;
      sum.store(results.data());
      for (std::uint32_t lane = 0; lane < lanes; ++lane)
        std::copy_n(&results[2 * lane], 2, to[lane] + 2 * k);
    }
  }
}

// Only puts the input in order, so that `join` can do the first stage too. That halves the code.
template <typename Pack, typename T = typename Pack::Element>
void reorder(const Line<T>& shared) {
  const Line<T> line = shared;
  const std::uint32_t apart = 2 * line.points / line.radices[0];
  std::uint32_t first = 0;
  DigitReversal(line.radices).for_each([&](std::uint32_t place) __attribute__((always_inline)) {
    T* to = line.output + std::size_t{2} * place;
    for (std::uint32_t at = first; at < 2 * line.points; at += apart, to += 2)
      load_padded<Pack>(line, at).store(to);
    first += 2;
  });
}

// Computes the complex transform of a line. Without `kHasOddRadices`, each radix must be 2 or 4.
template <typename Pack, bool kHasOddRadices = true, typename T = typename Pack::Element>
void transform(const Line<T>& line) {
  constexpr bool kOnlyReorders = std::is_integral_v<T> && Pack::kPoints == 1;
  if constexpr (kOnlyReorders) {
    reorder<Pack>(line);
  } else {
    switch (line.radices[0]) {
      case 2: begin<Pack, 2>(line); break;
      case 3: begin<Pack, 3>(line); break;
      case 4: begin<Pack, 4>(line); break;
      case 5: begin<Pack, 5>(line); break;
      default:
        if constexpr (std::is_floating_point_v<T>) begin_with_sums<Pack>(line);
    }
  }
  const T* table = line.table;
  std::uint32_t span = 1;
  for (const std::uint16_t& radix : line.radices) {
    if (kOnlyReorders || &radix != line.radices.data()) {
      if (radix == 2) join<Pack, 2>(line, table, span);
      if (radix == 4) join<Pack, 4>(line, table, span);
      if constexpr (kHasOddRadices) {
        if (radix == 3) join<Pack, 3>(line, table, span);
        if (radix == 5) join<Pack, 5>(line, table, span);
      }
    }
    table += 2 * (radix + (radix - 1U) * span);
    span *= radix;
  }
}

// Turns the transform of a real line's pairs into the line's spectrum, in place. Point k and its
// mirror image, points - k, depend only on each other. This handles them from `first` to the
// middle, in whole packs, and returns the first k that is left.
template <typename Pack, typename T = typename Pack::Element>
std::uint32_t split(const Line<T>& line, const T* twiddles, std::uint32_t first) {
  constexpr std::uint32_t kWhole = 2 * Pack::kPoints;
  T* const start = line.output;
  T* low = start + std::size_t{2} * first;
  T* high = start + std::size_t{2} * line.points;
  const std::uint32_t packs = (line.points / 2 + 1 - first) / Pack::kPoints;
  high -= 2 * first - 2;
  twiddles += std::size_t{2} * first;
  if constexpr (requires { &Pack::split_pairs; }) {
    if (packs != 0) Pack::split_pairs(low, high, twiddles, packs);
    return first + packs;
  }
  for (std::uint32_t left = packs; left != 0; --left, low += kWhole, twiddles += kWhole) {
    high -= kWhole;
    const Pack a = shrunk<2>(Pack::load(low));
    const Pack b = shrunk<2>(Pack::load_reversed(high).conjugate());
    const Pack even = a + b;
    const Pack odd = (a - b) * Pack::load(twiddles);
    even.half_sum(odd).store(low);
    even.half_mirrored(odd).store_reversed(high);
  }
  return first + packs * Pack::kPoints;
}

// The reverse of `split`, from the input to the output.
template <typename Pack, typename T = typename Pack::Element>
std::uint32_t merge(const Line<T>& line, const T* twiddles, std::uint32_t first) {
  [[maybe_unused]] const float scale = line.scale;
  const auto finish = [=](Pack x) __attribute__((always_inline)) {
    if constexpr (std::is_floating_point_v<T>) x = x.scaled(scale);
    return x;
  };
  std::uint32_t k = first;
  for (; 2 * (k + Pack::kPoints - 1) <= line.points; k += Pack::kPoints) {
    const std::size_t low = std::size_t{2} * k;
    const std::size_t high = std::size_t{2} * (line.points + 1 - k - Pack::kPoints);
    const Pack a = shrunk<2>(Pack::load(line.input + low));
    const Pack b = shrunk<2>(Pack::load_reversed(line.input + high).conjugate());
    const Pack even = a + b;
    const Pack odd = (a - b) * Pack::load(twiddles + low);
    finish(even + odd).store(line.output + low);
    finish((even - odd).conjugate()).store_reversed(line.output + high);
  }
  return k;
}

}  // namespace ingot::kernels::fft::INGOT_ISA
