// Convolution with int16 inputs: its footprint, its portable definition, and the outer loops of its
// tuned variants. Those stage a few patches in scratch, and multiply them by the filters in place.
#include <numeric>
#include "format/structure.h"
#include "kernels/conv/patches.h"
#include "kernels/int16/kernels.h"
#include "kernels/int16/patch.h"

namespace ingot::kernels::int16 {
namespace {

// The work on one group. A depthwise step is one group whose patch has every channel.
template <typename T, typename Weight, bool kIsDepthwise>
class Group {
 public:
  Group(const Call& call, const fb::Int16Conv& p, std::uint32_t group)
      : call_(call),
        patches_(*p.window(), kIsDepthwise ? p.groups() : p.inputs(),
                 kIsDepthwise ? 1 : p.groups()),
        results_(call, p),
        image_(call.in<T>(0) + group * p.inputs()),
        weights_(call.in<Weight>(1)),
        channels_(p.groups() * p.outputs()),
        padding_(Patch<T>::kNeedsRange ? std::int16_t{0} : p.padding()),
        weight_zero_point_(
            static_cast<std::int16_t>(Patch<T>::kNeedsRange ? 0 : p.weight_zero_point())) {}

  [[gnu::noinline]] void compute_directly(Range pixels, Range channels) const {
    patches_.for_each(pixels, [&](std::uint32_t pixel, const Stretch& stretch) {
      const Patch<T> patch = patch_of(pixel, stretch);
      for (std::uint32_t n = channels.begin; n != channels.end; ++n) {
        std::int64_t sum = 0;
        patches_.for_each_run(image_, pixel, stretch, [&](auto k, auto count, const T* x) {
          sum += sum_of_run(patch, n, k, count, x);
        });
        results_.write(&patch, Block<std::int64_t>{&sum, 1, {n, n + 1}, pixel});
      }
    });
  }

  void compute_in_strips(Range pixels, Range channels) const {
    const std::uint32_t depth = patches_.depth();
    const std::size_t stride = round_up(depth, kDepthStep);
    const std::size_t room = std::min<std::size_t>(call_.scratch.size() / 2 / stride, kStripRows);
    auto* const strip = reinterpret_cast<std::int16_t*>(call_.scratch.data());
    for (std::size_t row = 0; row != room; ++row)
      fill(strip + row * stride + depth, stride - depth, 0);
    std::array<Patch<T>, kStripRows> staged;
    std::uint32_t rows = 0;
    patches_.for_each(pixels, [&](std::uint32_t pixel, const Stretch& stretch) {
      staged[rows] = stage(pixel, stretch, strip + rows * stride);
      if (++rows != room && pixel + 1 != pixels.end) return;
      Strip full{staged.data(), rows, stride, pixel + 1 - rows};
      if (weight_zero_point_ != 0) add_up_rows(full);
      (depth <= kMostTerms && weight_zero_point_ == 0) || results_.cuts_sums()
          ? multiply(full, channels)
          : multiply_in_parts(full, channels);
      rows = 0;
    });
  }

  [[gnu::noinline]] void compute_by_taps(Range pixels) const {
    auto* const strip = reinterpret_cast<std::int16_t*>(call_.scratch.data());
    const std::uint32_t taps = patches_.depth() / channels_;
    patches_.for_each(pixels, [&](std::uint32_t pixel, const Stretch& stretch) {
      const Patch<T> patch = stage(pixel, stretch, strip);
      std::array<std::int32_t, 32> sums;
      for (std::uint32_t n = 0; n < channels_; n += sums.size()) {
        const Taps some{strip + n,
                        weights_ + n,
                        channels_,
                        taps,
                        std::min<std::uint32_t>(sums.size(), channels_ - n),
                        sums.data()};
        if constexpr (mcu::kHasVariant) {
          if (is_mcu(call_.isa)) sum_taps_on_mcu(some);
        }
        if (const Loops* loops = loops_for(call_.isa)) loops->sum_taps(some);
        if (weight_zero_point_ != 0) subtract_zero_point(some);
        results_.write(&patch, Block<std::int32_t>{sums.data(), 1, {n, n + some.count}, pixel});
      }
    });
  }

 private:
  // The patches that are staged in the scratch.
  struct Strip {
    const Patch<T>* patches;
    std::uint32_t rows;
    std::size_t stride;
    std::size_t first_pixel;
    // The sum of each patch, if the weights have a zero point.
    std::array<std::int32_t, kStripRows> totals{};
  };
  template <std::uint32_t kColumns>
  using Sums = std::array<std::int32_t, (kStripRows - 1) * kBlockColumns + kColumns>;

  static void fill(std::int16_t* to, std::size_t count, std::int16_t value) {
    if (value != 0) return std::fill(to, to + count, value);
    mcu::fill(reinterpret_cast<std::byte*>(to), std::byte{0}, count * sizeof value);
  }

  Patch<T> patch_of([[maybe_unused]] std::uint32_t pixel,
                    [[maybe_unused]] const Stretch& stretch) const {
    Patch<T> patch;
    if constexpr (Patch<T>::kNeedsRange) {
      patches_.for_each_run(image_, pixel, stretch, [&](auto /*k*/, auto count, const T* x) {
        if (x != nullptr) patch.include(x, count);
      });
    }
    return patch;
  }

  // Returns what the `count` inputs `x`, which start at position `k` of the patch, add to channel
  // `n`.
  [[gnu::noinline]] std::int64_t sum_of_run(const Patch<T>& patch, std::size_t n, std::size_t k,
                                            std::size_t count, const T* x) const {
    if constexpr (Patch<T>::kNeedsRange) {
      if (!patch.is_finite()) return 0;
    }
    const Weight* const w = weights_ + k + (kIsDepthwise ? 0 : n * patches_.depth());
    const std::size_t step = kIsDepthwise ? channels_ : 1;
    std::int64_t sum = 0;
    if (x == nullptr) {
      for (std::size_t i = kIsDepthwise ? n : 0; i < count; i += step)
        sum += std::int64_t{padding_} * (w[i] - weight_zero_point_);
    } else {
      for (std::size_t i = kIsDepthwise ? n : 0; i < count; i += step)
        sum += std::int64_t{patch.input(x[i])} * (w[i] - weight_zero_point_);
    }
    return sum;
  }

  [[gnu::noinline]] Patch<T> stage(std::uint32_t pixel, const Stretch& stretch,
                                   std::int16_t* to) const {
    const Patch<T> patch = patch_of(pixel, stretch);
    patches_.for_each_run(image_, pixel, stretch, [&](auto k, auto count, const T* x) {
      x != nullptr ? patch.stage(x, count, to + k) : fill(to + k, count, padding_);
    });
#if defined(INGOT_DSP)
    if constexpr (!kIsDepthwise) {
      // The last swap may have moved an input into the padding.
      std::fill(to + patches_.depth(), to + round_up<std::size_t>(patches_.depth(), 4), 0);
      swap_middles(to, patches_.depth());
    }
#endif
    return patch;
  }

  [[gnu::noinline]] void subtract_zero_point(const Taps& t) const {
    for (std::size_t n = 0; n != t.count; ++n) {
      std::int32_t total = 0;
      for (std::size_t tap = 0; tap != t.taps; ++tap) total += t.patch[tap * t.stride + n];
      t.sums[n] -= total * weight_zero_point_;
    }
  }

  [[gnu::noinline]] void add_up_rows(Strip& strip) const {
    const auto* patch = reinterpret_cast<const std::int16_t*>(call_.scratch.data());
    for (std::size_t row = 0; row != strip.rows; ++row, patch += strip.stride)
      strip.totals[row] = std::accumulate(patch, patch + strip.stride, std::int32_t{0});
  }

  void find_dots(const Strip& strip, Range channels, Range terms,
                 std::span<std::int32_t> sums) const {
    const Dots dots{reinterpret_cast<const std::int16_t*>(call_.scratch.data()) + terms.begin,
                    strip.stride,
                    strip.rows,
                    weights_ + std::size_t{channels.begin} * patches_.depth() + terms.begin,
                    patches_.depth(),
                    channels.size(),
                    terms.size(),
                    sums.data()};
    if constexpr (mcu::kHasVariant) {
      if (is_mcu(call_.isa)) find_dots_on_mcu(dots);
    }
    if (const Loops* loops = loops_for(call_.isa)) loops->find_dots(dots);
  }

  [[gnu::noinline]] void multiply(const Strip& strip, Range channels) const {
    Sums<kBlockColumns> sums;
    for (std::uint32_t n = channels.begin; n < channels.end; n += kBlockColumns) {
      const Range some{n, std::min(n + kBlockColumns, channels.end)};
      find_dots(strip, some, {0, patches_.depth()}, sums);
      for (std::size_t row = 0; weight_zero_point_ != 0 && row != strip.rows; ++row) {
        const std::int64_t offset = std::int64_t{strip.totals[row]} * weight_zero_point_;
        for (std::int32_t& sum : std::span(sums).subspan(row * kBlockColumns, some.size()))
          sum = static_cast<std::int32_t>(sum - offset);
      }
      results_.write(strip.patches,
                     Block<std::int32_t>{sums.data(), strip.rows, some, strip.first_pixel});
    }
  }

  // Adds up 64-bit sums from parts that fit in 32 bits.
  [[gnu::noinline]] void multiply_in_parts(const Strip& strip, Range channels) const {
    constexpr std::uint32_t kColumns = Block<std::int64_t>::kColumns;
    Sums<kColumns> sums;
    std::array<std::int64_t, std::size_t{kStripRows} * kColumns> totals;
    for (std::uint32_t n = channels.begin; n < channels.end; n += kColumns) {
      const Range some{n, std::min(n + kColumns, channels.end)};
      for (std::uint32_t k = 0; k < patches_.depth(); k += kMostTerms) {
        find_dots(strip, some, {k, std::min(k + kMostTerms, patches_.depth())}, sums);
        for (std::size_t row = 0; row != strip.rows; ++row) {
          for (std::size_t i = 0; i != some.size(); ++i) {
            std::int64_t& total = totals[row * kColumns + i];
            if (k == 0) total = -std::int64_t{strip.totals[row]} * weight_zero_point_;
            total += sums[row * kBlockColumns + i];
          }
        }
      }
      results_.write(strip.patches,
                     Block<std::int64_t>{totals.data(), strip.rows, some, strip.first_pixel});
    }
  }

  const Call& call_;
  conv::Patches patches_;
  Results<T> results_;
  const T* image_;
  const Weight* weights_;
  std::uint32_t channels_;
  std::int16_t padding_;
  std::int16_t weight_zero_point_;
};

// Multiplies each row of int16 inputs by int16 weights, for any `channels` of all the groups.
[[gnu::noinline]] void multiply_wide_rows(const Call& call, const fb::Int16Conv& p, Range rows,
                                          Range channels) {
  const Results<std::int16_t> results(call, p);
  const std::size_t depth = p.inputs();
  const std::uint32_t outputs = p.outputs();
  std::array<std::int64_t, Block<std::int64_t>::kColumns> sums;
  for (std::size_t row = rows.begin; row != rows.end; ++row) {
    for (std::uint32_t first = channels.begin; first < channels.end; first += sums.size()) {
      const Range some{first, std::min<std::uint32_t>(first + sums.size(), channels.end)};
      for (std::uint32_t n = some.begin; n != some.end; ++n) {
        const std::int16_t* const x =
            call.in<std::int16_t>(0) + (row * p.groups() + n / outputs) * depth;
        const std::int16_t* const w = call.in<std::int16_t>(1) + n * depth;
        std::int64_t sum = 0;
#pragma GCC unroll 4
        for (std::size_t k = 0; k != depth; ++k) sum += std::int64_t{x[k]} * w[k];
        sums[n - first] = sum;
      }
      results.write(nullptr, Block<std::int64_t>{sums.data(), 1, some, row});
    }
  }
}

// Returns whether `multiply_wide_rows` computes the step.
template <typename Weight>
bool has_wide_rows(const fb::Int16Conv& p) {
  return sizeof(Weight) == 2 && conv::takes_plain_rows(*p.window());
}

template <typename Weight>
matmul::Cuts cuts_of(const fb::Int16Conv& p, bool is_depthwise) {
  const std::uint32_t taps = p.window()->rows().taps() * p.window()->columns().taps();
  return {pixels_to_compute(*p.window()), (has_wide_rows<Weight>(p) ? p.groups() : 1) * p.outputs(),
          taps * (is_depthwise ? p.groups() : p.inputs()), true};
}

}  // namespace

template <typename T, typename Weight, bool kIsDepthwise>
bool Conv<T, Weight, kIsDepthwise>::measure(std::span<const std::byte> params,
                                            Footprint& footprint) {
  const auto* p = verified<fb::Int16Conv>(params);
  if (p == nullptr || (kIsDepthwise && (p->inputs() != 1 || p->outputs() != 1))) return false;
  const Count outputs = Count(p->groups()) * p->outputs();
  const Count weights = count_taps(*p->window()) * p->inputs() * outputs;
  if (!measure_window(*p->window(), Count(p->groups()) * p->inputs(), outputs, sizeof(T),
                      footprint))
    return false;
  footprint.work = footprint.work * p->inputs();
  footprint.inputs[1] =
      Extent::of<Weight>(weights + (kIsDepthwise || sizeof(Weight) != 1 ? 0 : kDepthStep));
  if constexpr (std::is_floating_point_v<T>) {
    if (p->has_bias()) footprint.inputs[2] = Extent::of<float>(outputs);
    footprint.inputs[3] = Extent::of<float>(outputs);
    if (p->has_residual())
      footprint.inputs[matmul::kResidual] = {footprint.output.elements, sizeof(float), true};
    return true;
  }
  if (!is_sound(p->requantization()) || (sizeof(Weight) != 1 && p->weight_zero_point() != 0))
    return false;
  if (p->has_bias())
    footprint.inputs[2] =
        (p->has_narrow_sums() ? Extent::of<std::int32_t> : Extent::of<std::int64_t>)(outputs);
  footprint.inputs[3] = footprint.inputs[4] =
      Extent::of<std::int32_t>(p->requantization()->per_channel() ? outputs : 1);
  return true;
}

template <typename T, typename Weight, bool kIsDepthwise>
std::uint32_t Conv<T, Weight, kIsDepthwise>::count_tiles(const Call& call) {
  const auto& p = params_of<fb::Int16Conv>(call);
  return (kIsDepthwise || has_wide_rows<Weight>(p) ? 1 : p.groups()) *
         cuts_of<Weight>(p, kIsDepthwise).tiles();
}

template <typename T, typename Weight, bool kIsDepthwise>
Status Conv<T, Weight, kIsDepthwise>::run(const Call& call, Range tiles) {
  const auto& p = params_of<fb::Int16Conv>(call);
  const matmul::Cuts cuts = cuts_of<Weight>(p, kIsDepthwise);
  const Obstacle obstacle = (kIsDepthwise ? depthwise_obstacle : conv_obstacle)(
      {}, ConvProblem::of(p, call.scratch.size()));
  const bool is_tuned = sizeof(Weight) == 1 && obstacle == Obstacle::kNone &&
                        (is_mcu(call.isa) || loops_for(call.isa) != nullptr);
  while (tiles.size() != 0) {
    const auto [index, pixels, columns] = cuts.take(tiles);
    if (has_wide_rows<Weight>(p)) {
      multiply_wide_rows(call, p, pixels, columns);
      continue;
    }
    const Group<T, Weight, kIsDepthwise> group(call, p, index);
    const std::uint32_t first = index * p.outputs();
    const Range channels =
        kIsDepthwise ? Range{0, p.groups()} : Range{first + columns.begin, first + columns.end};
    if (!is_tuned) {
      group.compute_directly(pixels, channels);
    } else if constexpr (kIsDepthwise) {
      group.compute_by_taps(pixels);
    } else if constexpr (sizeof(Weight) == 1) {
      group.compute_in_strips(pixels, channels);
    }
  }
  return {};
}

template struct Conv<std::int16_t, std::int8_t, false>;
template struct Conv<std::int16_t, std::int8_t, true>;
template struct Conv<std::int16_t, std::int16_t, false>;
template struct Conv<float, std::int8_t, false>;
template struct Conv<float, std::int8_t, true>;

}  // namespace ingot::kernels::int16
