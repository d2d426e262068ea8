// The reduction kernels: sum, mean, product, minimum, maximum, argmin, argmax and quantised sum.
#include "kernels/entry/entry.h"
#include "kernels/entry/requantize_params.h"
#include "kernels/layout/lines.h"
#include "kernels/mcu/isa.h"
#include "kernels/reduce/accumulate.h"
#include "kernels/reduce/chunks.h"
#include "kernels/reduce/variants.h"

namespace ingot::kernels::reduce {
namespace {

using namespace portable;

// Neighbouring lines, as `Lines::for_each_group` finds them.
struct Group {
  std::uint32_t line;
  std::size_t offset;
  std::uint32_t width;
};

// All the kernels share these two, which keeps a firmware with many of them small.
std::uint32_t count_groups(const Call& call) {
  return Lines::of(params_of<fb::Reduce>(call)).tiling().tiles();
}

[[gnu::noinline]] Status run_groups(const Call& call, Range tiles,
                                    void (*reduce)(const Call&, const Lines&, const Group&)) {
  const Lines shape = Lines::of(params_of<fb::Reduce>(call));
  shape.for_each_group(tiles, [&](std::uint32_t line, std::size_t offset, std::uint32_t width) {
    reduce(call, shape, {line, offset, width});
  });
  return {};
}

template <typename In, typename Out>
struct Reduction {
  [[gnu::cold, gnu::noinline]] static bool measure(std::span<const std::byte> params,
                                                   Footprint& footprint) {
    const auto* p = verified<fb::Reduce>(params);
    if (p == nullptr) return false;
    footprint.inputs[0] = Extent::of<In>(Lines::of(*p).elements());
    footprint.output = Extent::of<Out>(Lines::of(*p).lines());
    footprint.work = Lines::of(*p).elements();
    return true;
  }
  static constexpr auto count_tiles = count_groups;  // NOLINT(readability-identifier-naming)
};

template <typename T, Operation kOperation>
struct Fold : Reduction<T, T> {
  static Status run(const Call& call, Range tiles) { return run_groups(call, tiles, fold); }

  static void fold(const Call& call, const Lines& all, const Group& group) {
    const Lines shape = all;
    const auto [line, offset, width] = group;
    const T* lines = call.in<T>(0) + offset;
    T* results = call.out<T>() + line;
    if constexpr (std::is_floating_point_v<T>) {
      if (const Loops* loops = loops_for(call.isa)) {
        return loops->fold(kOperation, lines, shape.count, shape.inner, width, results);
      }
    }
    for (std::size_t j = 0; j < width; ++j) {
      const T total = fold_in_chunks(
          shape.count, [&](std::size_t i) { return lines[i * shape.inner + j]; },
          [](T a, T b) { return simd::combine<kOperation, T>(a, b); });
      results[j] = kOperation == Operation::kMean ? total / static_cast<T>(shape.count) : total;
    }
  }
};

template <typename T, Operation kOperation, typename Position = std::int64_t>
struct Find : Reduction<T, Position> {
  static bool beats(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
      if (simd::is_nan(a)) return !simd::is_nan(b);
    }
    return kOperation == Operation::kMax ? a > b : a < b;
  }

  static Status run(const Call& call, Range tiles) { return run_groups(call, tiles, find); }

  static void find(const Call& call, const Lines& shape, const Group& group) {
    const bool takes_last = params_of<fb::Reduce>(call).last_of_ties();
    for (std::size_t j = 0; j < group.width; ++j) {
      const auto element = [&](std::size_t i) {
        return call.in<T>(0)[group.offset + i * shape.inner + j];
      };
      std::uint32_t best = 0;
      for (std::uint32_t i = 1; i < shape.count; ++i) {
        if (takes_last ? !beats(element(best), element(i)) : beats(element(i), element(best)))
          best = i;
      }
      call.out<Position>()[group.line + j] = static_cast<Position>(best);
    }
  }
};

struct QuantizedSum : Reduction<std::int8_t, std::int8_t> {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    return Reduction::measure(params, footprint) &&
           measure_requantization(flatbuffers::GetRoot<fb::Reduce>(params.data())->requantization(),
                                  1, 1, footprint);
  }

  static void sum(const std::int8_t* lines, std::uint32_t count, std::uint32_t stride,
                  std::uint32_t width, std::int32_t start, const Requantizer& requantize,
                  std::int8_t* results) {
    for (std::size_t j = 0; j < width; ++j) {
      auto total = static_cast<std::uint32_t>(start);  // Unsigned, so that it wraps on overflow.
      for (std::size_t i = 0; i < count; ++i)
        total += static_cast<std::uint32_t>(lines[i * stride + j]);
      results[j] = requantize(static_cast<std::int32_t>(total), 0);
    }
  }

  // The same with DSP or Helium, whose loop takes lines in fours and a limited number of rows.
  [[maybe_unused]] static void sum_in_fours(const std::int8_t* lines, std::uint32_t count,
                                            std::uint32_t stride, std::uint32_t width,
                                            std::int32_t start, const Requantizer& requantize,
                                            std::int8_t* results) {
    if (stride == 1) {
      *results = requantize(static_cast<std::int32_t>(static_cast<std::uint32_t>(start) +
                                                      sum_run_on_mcu(lines, count)),
                            0);
      return;
    }
    std::array<std::int32_t, 16> sums;
    for (std::uint32_t taken = 0; width >= 4; lines += taken, results += taken, width -= taken) {
      taken = std::min<std::uint32_t>(width / 4 * 4, sums.size());
      sums.fill(start);
      for (std::uint32_t row = 0; row < count; row += kMostNarrowRows)
        sum_on_mcu({lines + std::size_t{row} * stride, std::min(count - row, kMostNarrowRows),
                    stride, sums.data(), 0},
                   {0, taken}, sums.data());
      for (std::size_t j = 0; j < taken; ++j) results[j] = requantize(sums[j], 0);
    }
    sum(lines, count, stride, width, start, requantize, results);
  }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Reduce>(call);
    const Lines shape = Lines::of(p);
    const Loops* loops = loops_for(call.isa);
    const auto start =
        static_cast<std::int32_t>(static_cast<std::uint32_t>(-p.input_zero_point()) * shape.count);
    Requantizer requantize = requantizer_of(*p.requantization(), call, 1);
    requantize.per_channel = false;
    auto sum_lines = loops != nullptr ? loops->sum_int8 : sum;
    if constexpr (mcu::kIsa == Isa::kDsp || mcu::kIsa == Isa::kHelium) {
      if (call.isa == mcu::kIsa) sum_lines = sum_in_fours;
    }
    shape.for_each_group(tiles, [&](std::uint32_t line, std::size_t offset, std::uint32_t width) {
      sum_lines(call.in<std::int8_t>(0) + offset, shape.count, shape.inner, width, start,
                requantize, call.out<std::int8_t>() + line);
    });
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels::reduce

#include "kernels/reduce/entries.def"
