// The float kernels for framing, power and filter banks, and their portable loops.
#include <numeric>

#include "kernels/math/scalar.h"
#include "kernels/mcu/isa.h"
#include "kernels/spectrum/footprints.h"
#include "kernels/spectrum/loops.h"

namespace ingot::kernels::spectrum {
namespace {

void multiply(const float* x, const float* window, std::uint32_t count, float* y) {
  for (std::uint32_t i = 0; i < count; ++i) y[i] = x[i] * window[i];
}

std::int32_t add_up(const std::int16_t* x, std::uint32_t count) {
  return std::accumulate(x, x + count, std::int32_t{0});
}

void emphasize(const std::int16_t* x, const float* window, std::uint32_t count, float* y,
               float mean, float emphasis) {
  float before = static_cast<float>(x[-1]) - mean;
  for (std::uint32_t i = 0; i < count; ++i) {
    const float own = static_cast<float>(x[i]) - mean;
    y[i] = (own - emphasis * before) * window[i];
    before = own;
  }
}

void power(const float* x, std::uint32_t count, float* y, bool takes_root) {
  for (const float* const end = y + count; y != end; x += 2) {
    const float square = x[0] * x[0] + x[1] * x[1];
    *y++ = takes_root ? simd::square_root(square) : square;
  }
}

void filter(const float* x, std::span<const fb::Filter> filters, const float* weights, float* y) {
  for (const fb::Filter& own : filters) {
    *y++ = std::inner_product(weights, weights + own.count(), x + own.first(), 0.0F);
    weights += own.count();
  }
}

// Returns one of the loops for `isa`. Firmware links only the loops that its kernels ask for.
template <auto kMember, auto kPortable, auto kOnMcu>
auto loop_for(Isa isa) {
  if constexpr (mcu::kIsa == Isa::kDsp || mcu::kIsa == Isa::kHelium) {
    if (isa == mcu::kIsa) return kOnMcu;
  }
  const Loops* loops = loops_for(isa);
  return loops != nullptr ? loops->*kMember : kPortable;
}

template <typename Sample>
struct Frames {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    return measure_frames(params, footprint, {sizeof(Sample), sizeof(float), sizeof(float)}) !=
           nullptr;
  }
  static constexpr auto count_tiles = count_frames;  // NOLINT(readability-identifier-naming)

  static void cut(Isa isa, const fb::Frames& p, const float* x, const float* window, float* y) {
    loop_for<&Loops::multiply, multiply, multiply_on_mcu>(isa)(x, window, p.size(), y);
  }
  static void cut(Isa isa, const fb::Frames& p, const std::int16_t* x, const float* window,
                  float* y) {
    const std::int32_t sum =
        p.removes_mean() ? loop_for<&Loops::add_up, add_up, add_up_on_mcu>(isa)(x, p.size()) : 0;
    const float mean = static_cast<float>(sum) / static_cast<float>(p.size());
    const float first = static_cast<float>(x[0]) - mean;
    y[0] = (first - p.emphasis() * first) * window[0];
    if (p.size() == 1) return;
    loop_for<&Loops::emphasize, emphasize, emphasize_on_mcu>(isa)(x + 1, window + 1, p.size() - 1,
                                                                  y + 1, mean, p.emphasis());
  }

  static Status run(const Call& call, Range frames) {
    const auto& p = params_of<fb::Frames>(call);
    for (std::uint32_t i = frames.begin; i < frames.end; ++i) {
      cut(call.isa, p, call.in<Sample>(0) + start_of(p, i), call.in<float>(1),
          call.out<float>() + std::size_t{i} * p.size());
    }
    return {};
  }
};

struct Power {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Power>(params);
    if (p == nullptr) return false;
    footprint.inputs[0] = Extent::of<float>(footprint.work = Count(p->count()) * 2);
    footprint.output = Extent::of<float>(p->count());
    return true;
  }

  static Tiling tiling(const Call& call) {
    return Tiling::by_work(params_of<fb::Power>(call).count(), 2);
  }
  static std::uint32_t count_tiles(const Call& call) { return tiling(call).tiles(); }

  static Status run(const Call& call, Range tiles) {
    const Range items = tiling(call).items_of(tiles);
    if (items.size() == 0) return {};
    loop_for<&Loops::power, power, power_on_mcu>(call.isa)(
        call.in<float>(0) + std::size_t{2} * items.begin, items.size(),
        call.out<float>() + items.begin, params_of<fb::Power>(call).takes_root());
    return {};
  }
};

struct Bank {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    return measure_bank(params, footprint, {sizeof(float), sizeof(float), sizeof(float)}) !=
           nullptr;
  }
  static constexpr auto count_tiles = count_bank_lines;  // NOLINT(readability-identifier-naming)

  static Status run(const Call& call, Range lines) {
    const auto& p = params_of<fb::Bank>(call);
    const std::span<const fb::Filter> filters = span_of(p.filters());
    for (std::size_t i = lines.begin; i < lines.end; ++i) {
      const std::span sums(call.out<float>() + i * filters.size(), filters.size());
      loop_for<&Loops::filter, filter, filter_on_mcu>(call.isa)(
          call.in<float>(0) + i * p.bins(), filters, call.in<float>(1), sums.data());
      if (const float least = p.least(); least > 0) {
        for (float& sum : sums) sum = sum < least ? least : sum;
      }
    }
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels::spectrum

#include "kernels/spectrum/entries.def"
