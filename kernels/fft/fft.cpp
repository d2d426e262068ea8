// The Fourier kernels: their footprints, their loop over lines, and the ends of a real spectrum.
#include "kernels/entry/entry.h"
#include "kernels/fft/complex.h"
#include "kernels/fft/fft_generated.h"
#include "kernels/fft/stages.h"
#include "kernels/mcu/isa.h"

namespace ingot::kernels::fft {
namespace {

using namespace portable;

enum class Kind : std::uint8_t { kComplex, kReal, kMerge };

// The sizes that follow from the radices, in points.
struct Sizes {
  std::uint32_t points = 1;
  std::uint32_t stage_entries = 0;
  std::uint32_t sum_of_radices = 0;
};

// `points` is zero if the radices are not valid.
Sizes sizes_of(const fb::Fft& p, bool is_float) {
  const std::span<const std::uint16_t> radices = span_of(p.radices());
  Sizes sizes;
  for (const std::uint16_t& radix : radices) {
    const bool is_free = is_float && &radix == radices.data() && radix != 0;
    if ((!is_free && (radix < 2 || radix > 5)) || sizes.points > kMostPoints / radix) return {0};
    sizes.stage_entries += radix + (radix - 1U) * sizes.points;
    sizes.sum_of_radices += radix;
    sizes.points *= radix;
  }
  return radices.empty() || radices.size() > kMostStages ? Sizes{0} : sizes;
}

[[gnu::cold]] bool measure_fft(std::span<const std::byte> params, Footprint& footprint, Kind kind,
                               std::uint8_t bytes, bool is_float) {
  const auto* p = verified<fb::Fft>(params);
  if (p == nullptr) return false;
  const Sizes sizes = sizes_of(*p, is_float);
  const std::uint32_t entries = (kind != Kind::kMerge ? sizes.stage_entries : 0) +
                                (kind != Kind::kComplex ? sizes.points / 2 + 1 : 0);
  footprint.inputs[0] = {Count(p->lines() - 1) * p->stride() + p->length(), bytes};
  footprint.inputs[1] = {2 * entries, bytes};
  footprint.output = {Count(p->lines()) * (2 * sizes.points + (kind == Kind::kReal ? 2 : 0)),
                      bytes};
  footprint.work = footprint.output.elements * (kind == Kind::kMerge ? 1 : sizes.sum_of_radices);
  return sizes.points != 0 && (kind == Kind::kMerge ? p->length() == 2 * sizes.points + 2
                                                    : p->length() <= 2 * sizes.points);
}

template <typename T, Kind kKind>
struct Fft {
  using Point = Complex<T>;
  static constexpr bool kHasDsp =
      (mcu::kIsa == Isa::kDsp || mcu::kIsa == Isa::kHelium) && !std::is_same_v<T, std::int32_t>;
  // Whether a pack may have several points.
  static constexpr bool kLeavesPoints =
      kHasVariants || (mcu::kIsa == Isa::kHelium && Point::kIsFloat);

  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    return measure_fft(params, footprint, kKind, sizeof(T), Point::kIsFloat);
  }

  static std::uint32_t count_tiles(const Call& call) { return params_of<fb::Fft>(call).lines(); }

  // Returns only the loops that this kind calls, so that firmware links no others.
  template <auto kTransform, auto kSplit, auto kMerge>
  static constexpr Passes<T> used_of() {
    if constexpr (kKind == Kind::kMerge) return {nullptr, nullptr, kMerge};
    return {kTransform, kKind == Kind::kReal ? kSplit : nullptr, nullptr};
  }

  static Passes<T> choose([[maybe_unused]] Isa isa) {
    // These variants take every step, so the portable loops need not take any flash.
    if constexpr (kHasDsp) {
      return used_of<transform_on_mcu<T>, split_on_mcu<T>, merge_on_mcu<T>>();
    } else {
      if ([[maybe_unused]] const Loops* loops = loops_for(isa)) {
        if constexpr (Point::kIsFloat) return loops->floats;
        if constexpr (std::is_same_v<T, std::int16_t>) return loops->int16;
      }
      return used_of<transform<Point>, split<Point>, merge<Point>>();
    }
  }

  // Computes the points of a real spectrum that the variants leave: the first and the last, which
  // are real, and any that do not fill a pack.
  static void finish_split(const Line<T>& line, const T* twiddles, std::uint32_t left) {
    if constexpr (kLeavesPoints) split<Point>(line, twiddles, left);
    const Point a = shrunk<2>(Point{line.output[0]});
    const Point b = shrunk<2>(Point{line.output[1]});
    (a + b).store(line.output);
    (a - b).store(line.output + std::size_t{2} * line.points);
  }

  static void finish_merge(const Line<T>& line, const T* twiddles, std::uint32_t left) {
    if constexpr (kLeavesPoints) merge<Point>(line, twiddles, left);
    const T first = line.input[0];
    const T last = line.input[std::size_t{2} * line.points];
    const Point ends = Point{first, first} + Point{last, last}.conjugate();
    if constexpr (Point::kIsFloat) return ends.scaled(line.scale).store(line.output);
    shrunk<2>(ends).store(line.output);
  }

  static Status run(const Call& call, Range lines) {
    const auto& p = params_of<fb::Fft>(call);
    const Sizes sizes = sizes_of(p, Point::kIsFloat);
    const Passes<T> passes = choose(call.isa);
    const std::size_t results = 2 * sizes.points + (kKind == Kind::kReal ? 2 : 0);
    for (std::size_t i = lines.begin; i < lines.end; ++i) {
      const Line<T> line{.input = call.in<T>(0) + i * p.stride(),
                         .length = p.length(),
                         .output = call.out<T>() + i * results,
                         .table = call.in<T>(1),
                         .radices = span_of(p.radices()),
                         .points = sizes.points,
                         .is_inverse = p.is_inverse(),
                         .scale = kKind == Kind::kMerge ? p.scale() : 1};
      if constexpr (kKind == Kind::kMerge) {
        finish_merge(line, line.table, passes.merge(line, line.table, 1));
      } else {
        passes.transform(line);
        const T* twiddles = line.table + std::size_t{2} * sizes.stage_entries;
        if constexpr (kKind == Kind::kReal)
          finish_split(line, twiddles, passes.split(line, twiddles, 1));
      }
    }
    return {};
  }
};

}  // namespace

void transform_real_by_twos(const Line<std::int16_t>& line, const std::int16_t* twiddles) {
  using Real = Fft<std::int16_t, Kind::kReal>;
  if constexpr (Real::kHasDsp) {
    transform_on_mcu<std::int16_t, false>(line);
    Real::finish_split(line, twiddles, split_on_mcu(line, twiddles, 1));
  } else {
    transform<Real::Point, false>(line);
    Real::finish_split(line, twiddles, split<Real::Point>(line, twiddles, 1));
  }
}

}  // namespace ingot::kernels::fft

#include "kernels/fft/entries.def"
