#include "kernels/reduce/accumulate.h"

#include "kernels/common/entry.h"
#include "kernels/common/requantize_params.h"
#include "kernels/pool/rules.h"
#include "kernels/reduce/accumulate_generated.h"
#include "kernels/simd/cortex_m.h"

namespace ingot::kernels::reduce {
namespace {

constexpr std::size_t kTotalsInput = 3;

bool is_last(const fb::Accumulate& p) { return p.done() + p.count() == p.total(); }
Tiling tiling_of(const fb::Accumulate& p) { return Tiling::by_work(p.inner(), p.count()); }

pool::Pooling pooling_of(const fb::Accumulate& p) {
  return {nullptr,
          nullptr,
          p.inner(),
          p.min(),
          p.max(),
          p.lowest(),
          p.highest(),
          p.input_zero_point(),
          p.output_zero_point(),
          p.scale(),
          p.total()};
}

void accumulate(const Call& call, const fb::Accumulate& p, Range lines, const float* elements) {
  const bool takes_maximum = p.fold() == fb::Fold::Max;
  const auto combine = [&](float a, float b) {
    return takes_maximum ? simd::maximum(a, b) : a + b;
  };
  // Reduce starts from its first element, and only adding to minus zero changes none.
  const float start = takes_maximum ? -simd::kInfinity : p.chunk() != 0 ? -0.0F : 0.0F;
  const std::uint32_t chunk = p.chunk() != 0 ? p.chunk() : UINT32_MAX;
  const std::size_t stride = p.inner();
  for (std::size_t line = lines.begin; line < lines.end; ++line) {
    float part = p.done() != 0 ? call.in<float>(kTotalsInput)[2 * line] : start;
    float whole = p.done() != 0 ? call.in<float>(kTotalsInput)[2 * line + 1] : start;
    for (std::uint32_t i = 0, count = p.count(), left = chunk - p.done() % chunk; i < count; ++i) {
      part = combine(part, elements[i * stride + line]);
      if (--left != 0) continue;
      whole = combine(whole, std::exchange(part, start));
      left = chunk;
    }
    if (is_last(p)) {
      call.out<float>()[line] = p.fold() == fb::Fold::Mean
                                    ? pool::FloatMean::finish(pooling_of(p), combine(whole, part))
                                    : pool::FloatMax::finish(pooling_of(p), combine(whole, part));
    } else {
      call.out<float>()[2 * line] = part;
      call.out<float>()[2 * line + 1] = whole;
    }
  }
}

std::int32_t finish(const Call& call, const fb::Accumulate& p, std::int32_t total) {
  if (p.fold() == fb::Fold::Sum) return requantizer_of(*p.requantization(), call, 1)(total, 0);
  // The totals are data, which a sum of `total` elements would not exceed.
  constexpr std::int32_t kMost = INT32_MAX - 255;
  total = std::clamp(total, -kMost, kMost);
  if (p.fold() == fb::Fold::Mean) return pool::Int8Mean::finish(pooling_of(p), total);
  if (p.fold() == fb::Fold::Max) return pool::Int8Max::finish(pooling_of(p), total);
  return pool::Int8ScaledMean::finish(pooling_of(p), total);
}

// Says where the lines that it leaves begin.
[[maybe_unused]] inline std::uint32_t sum_on_core(const Call& call, const fb::Accumulate& p,
                                                  Range lines) {
  if (p.fold() == fb::Fold::Max || p.count() > pool::kMostCoreTaps) return lines.begin;
  const Stretch band{.tap_rows = {0, 1}, .tap_columns = {0, p.count()}, .column_step = p.inner()};
  const auto zero_points = static_cast<std::uint32_t>(p.input_zero_point()) * p.count();
  const auto* totals = call.in<std::uint32_t>(kTotalsInput);
  auto* out = call.out<std::uint32_t>();
  for (; lines.size() >= 4; lines.begin += 4) {
    const auto sums = pool::fold_on_core(call.in<std::int8_t>(0) + lines.begin, band, false);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
      out[lines.begin + i] = (totals != nullptr ? totals[lines.begin + i] : 0) - zero_points +
                             static_cast<std::uint32_t>(sums[i]);
    }
  }
  return lines.begin;
}

template <typename Combine, typename Store>
void fold_lines(const fb::Accumulate& p, Range lines, const std::int8_t* elements,
                const std::int32_t* totals, std::int32_t start, Combine combine, Store store) {
  const std::size_t stride = p.inner();
  const std::size_t size = p.count() * stride;
  for (std::size_t line = lines.begin; line < lines.end; ++line) {
    std::int32_t total = totals != nullptr ? combine(totals[line], start) : start;
    for (std::size_t at = line; at < size; at += stride) total = combine(total, elements[at]);
    store(line, total);
  }
}

void accumulate(const Call& call, const fb::Accumulate& p, Range lines,
                const std::int8_t* elements) {
  const auto* totals = call.in<std::int32_t>(kTotalsInput);
  const auto fold = [&](auto store) {
    const auto largest = [](std::int32_t a, std::int32_t b) { return std::max(a, b); };
    const auto zero_points = static_cast<std::uint32_t>(p.input_zero_point()) * p.count();
    const auto wrapping_sum = [](std::int32_t a, std::int32_t b) {
      return static_cast<std::int32_t>(static_cast<std::uint32_t>(a) +
                                       static_cast<std::uint32_t>(b));
    };
    p.fold() == fb::Fold::Max
        ? fold_lines(p, lines, elements, totals, INT8_MIN, largest, store)
        : fold_lines(p, lines, elements, totals, static_cast<std::int32_t>(0 - zero_points),
                     wrapping_sum, store);
  };
  if constexpr (cortex_m::kHasVariant) {
    if (call.isa == cortex_m::kIsa && !is_last(p)) lines.begin = sum_on_core(call, p, lines);
  }
  if (!is_last(p))
    return fold([out = call.out<std::int32_t>()](std::size_t line, std::int32_t total) {
      out[line] = total;
    });
  fold([&](std::size_t line, std::int32_t total) {
    call.out<std::int8_t>()[line] = static_cast<std::int8_t>(finish(call, p, total));
  });
}

}  // namespace

template <typename T>
bool Accumulate<T>::measure(std::span<const std::byte> params, Footprint& footprint) {
  const auto* p = verified<fb::Accumulate>(params);
  if (p == nullptr || p->count() > p->total() || p->done() > p->total() - p->count()) return false;
  constexpr bool kIsFloat = std::is_floating_point_v<T>;
  const Extent totals = Extent::of<std::int32_t>(Count(p->inner()) * (kIsFloat ? 2 : 1));
  footprint.work = Count(p->count()) * p->inner();
  footprint.inputs[0] = Extent::of<T>(footprint.work);
  footprint.output = is_last(*p) ? Extent::of<T>(p->inner()) : totals;
  if (p->done() != 0) {
    footprint.inputs[kTotalsInput] = totals;
    footprint.inputs[kTotalsInput].may_be_output = !is_last(*p);
  }
  if (!kIsFloat && p->fold() == fb::Fold::Sum && is_last(*p))
    return measure_requantization(p->requantization(), 1, 1, footprint);
  return p->fold() <= (kIsFloat ? fb::Fold::Max : fb::Fold::MAX) && p->lowest() <= p->highest();
}

template <typename T>
std::uint32_t Accumulate<T>::count_tiles(const Call& call) {
  return tiling_of(params_of<fb::Accumulate>(call)).tiles();
}

template <typename T>
Status Accumulate<T>::run(const Call& call, Range tiles) {
  const auto& p = params_of<fb::Accumulate>(call);
  accumulate(call, p, tiling_of(p).items_of(tiles), call.in<T>(0));
  return {};
}

template struct Accumulate<float>;
template struct Accumulate<std::int8_t>;

}  // namespace ingot::kernels::reduce
