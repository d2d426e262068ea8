// The kernels that run a reduction or a global pooling one band at a time, passing running totals
// from each band to the next.
#include "kernels/reduce/accumulate.h"

#include "kernels/entry/entry.h"
#include "kernels/entry/requantize_params.h"
#include "kernels/mcu/isa.h"
#include "kernels/pool/rules.h"
#include "kernels/reduce/accumulate_generated.h"
#include "kernels/reduce/loops.h"
#include "kernels/reduce/variants.h"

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
  // The Reduce kernel, which a non-zero `chunk` imitates, starts each sum from its first element.
  // Starting from -0.0 gives the same bits, whereas +0.0 would turn a sum of -0.0 into +0.0.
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
      call.out<float>()[line] =
          p.fold() == fb::Fold::Mean
              ? pool::portable::FloatMean::finish(pooling_of(p), combine(whole, part))
              : pool::portable::FloatMax::finish(pooling_of(p), combine(whole, part));
    } else {
      call.out<float>()[2 * line] = part;
      call.out<float>()[2 * line + 1] = whole;
    }
  }
}

std::int32_t finish_pool(fb::Fold fold, const pool::Pooling& pooling, std::int32_t total) {
  // The running totals are read from memory and could hold any value, so clamp them to prevent
  // overflow below. A real sum of the reduction's elements never reaches this limit.
  constexpr std::int32_t kMost = INT32_MAX - 255;
  total = std::clamp(total, -kMost, kMost);
  if (fold == fb::Fold::Mean) return pool::portable::Int8Mean::finish(pooling, total);
  if (fold == fb::Fold::Max) return pool::portable::Int8Max::finish(pooling, total);
  return pool::portable::Int8ScaledMean::finish(pooling, total);
}

template <typename Combine, typename Store>
void fold_lines(const Int8Band& band, Range lines, Combine combine, Store store) {
  const std::size_t size = std::size_t{band.count} * band.stride;
  for (std::size_t line = lines.begin; line < lines.end; ++line) {
    std::int32_t total =
        band.totals != nullptr ? combine(band.totals[line], band.offset) : band.offset;
    for (std::size_t at = line; at < size; at += band.stride)
      total = combine(total, band.elements[at]);
    store(line, total);
  }
}

void accumulate(const Call& call, const fb::Accumulate& p, Range lines,
                const std::int8_t* elements) {
  const fb::Fold kind = p.fold();
  const auto zero_points = static_cast<std::uint32_t>(p.input_zero_point()) * p.count();
  const Int8Band band{
      elements, p.count(), p.inner(), call.in<std::int32_t>(kTotalsInput),
      kind == fb::Fold::Max ? INT8_MIN : static_cast<std::int32_t>(0 - zero_points)};
  const auto fold = [&](auto store) {
    const auto largest = [](std::int32_t a, std::int32_t b) { return std::max(a, b); };
    const auto wrapping_sum = [](std::int32_t a, std::int32_t b) {
      return static_cast<std::int32_t>(static_cast<std::uint32_t>(a) +
                                       static_cast<std::uint32_t>(b));
    };
    kind == fb::Fold::Max ? fold_lines(band, lines, largest, store)
                          : fold_lines(band, lines, wrapping_sum, store);
  };
  if (!is_last(p)) {
    auto* sums = call.out<std::int32_t>();
    if constexpr (mcu::kIsa == Isa::kDsp || mcu::kIsa == Isa::kHelium) {
      if (call.isa == mcu::kIsa &&
          mcu_variant_takes<kInt8BandVariants>(BandProblem{kind != fb::Fold::Max, band.count}))
        lines.begin = sum_on_mcu(band, lines, sums);
    }
    return fold([sums](std::size_t line, std::int32_t total) { sums[line] = total; });
  }
  const pool::Pooling pooling = pooling_of(p);
  const Requantizer requantize =
      kind == fb::Fold::Sum ? requantizer_of(*p.requantization(), call, 1) : Requantizer{};
  fold([&](std::size_t line, std::int32_t total) {
    call.out<std::int8_t>()[line] = static_cast<std::int8_t>(
        kind == fb::Fold::Sum ? requantize(total, 0) : finish_pool(kind, pooling, total));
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
