// Int8 convolution with int4 weights: its portable definition, and the outer loops that unpack
// weights for the ordinary kernels.
#include "kernels/coded/kernels.h"
#include "kernels/depthwise/loops.h"
#include "kernels/entry/requantize_params.h"
#include "kernels/mcu/bytes.h"

namespace ingot::kernels::coded {
namespace {

// Unpacks `count` weights, rounded up to whole runs. `Words` has the size of a run.
template <typename Words>
void unpack_runs(const std::int8_t* codes, std::size_t count, std::byte* to) {
  // The addition carries a clear sign bit into the bits above it, in all bytes at once.
  const auto extend = [](Words x) {
    return (((x & 0x0F0F'0F0FU) ^ 0x0808'0808U) + 0x7878'7878U) ^ 0x8080'8080U;
  };
  for (const std::byte* const end = to + count; to < end;
       codes += sizeof(Words), to += 2 * sizeof(Words)) {
    Words both;
    std::memcpy(&both, codes, sizeof both);
    const Words low = extend(both);
    const Words high = extend(both >> 4);
    std::memcpy(to, &low, sizeof low);
    std::memcpy(to + sizeof low, &high, sizeof high);
  }
}

[[gnu::noinline]] void unpack(Nibbles order, const std::int8_t* codes, std::size_t count,
                              std::byte* to) {
  using FourWords = std::uint32_t __attribute__((vector_size(16)));
  order.run == 4 ? unpack_runs<std::uint32_t>(codes, count, to)
                 : unpack_runs<FourWords>(codes, count, to);
}

// The definition, which needs no scratch. Column n reads the channels from `n / per_input` on, less
// `zero_point`.
[[gnu::noinline]] void sum_directly(const Call& call, const conv::Tile& t, const std::int8_t* codes,
                                    Nibbles order, std::uint32_t per_input,
                                    std::int32_t zero_point) {
  const Requantizer requantize = requantizer_of(*t.p.requantization(), call, 3);
  const std::int8_t padding = t.p.padding();
  t.patches.for_each(t.pixels, [&](std::uint32_t pixel, const Stretch& stretch) {
    for (std::uint32_t n = t.outputs.begin; n < t.outputs.end; ++n) {
      const std::uint32_t channel = t.first_output + n;
      // The accumulator is unsigned so that it wraps on overflow.
      std::uint32_t sum = t.p.has_bias() ? call.in<std::uint32_t>(2)[channel] : 0;
      const std::size_t column = t.layout.column(n);
      t.patches.for_each_run(
          call.in<std::int8_t>(0) + t.first_input + n / per_input, pixel, stretch,
          [&](std::uint32_t k, std::uint32_t count, const std::int8_t* x) {
            for (std::uint32_t i = 0; i < count; ++i) {
              sum += static_cast<std::uint32_t>(((x != nullptr ? x[i] : padding) - zero_point) *
                                                order.at(codes, column + t.layout.row(k + i)));
            }
          });
      call.out<std::int8_t>()[pixel * t.output_stride + channel] =
          requantize(static_cast<std::int32_t>(sum), channel);
    }
  });
}

// How a step reads its weights. With neither a direct loop nor a slab, it runs the definition.
struct Int4Method {
  bool is_direct = false;
  std::uint32_t slab_columns = 0;
  std::size_t slab_bytes = 0;
};

// This is not inlined, so that the problem is off the stack while the products run.
[[gnu::noinline]] Int4Method choose_method(const Call& call, const fb::Coded& p,
                                           const Layout& layout) {
  const Problem problem = Problem::of(p, call.scratch.size());
  if constexpr (mcu::kIsa == Isa::kDsp) {
    const bool unpacks =
        suits_dsp_slab(problem) && kAfterSlab<3>.obstacle(problem) == Obstacle::kNone;
    // Its sums are 16 times too large, and so could overflow sooner.
    if (call.isa == mcu::kIsa && !unpacks && mcu_variant_takes<kInt4Variants>(problem) &&
        layout.rows < 1 << 17)
      return {.is_direct = true};
  }
  const std::uint64_t bytes = int4_slab_bytes(problem);
  if (bytes > call.scratch.size()) return {};
  return {.slab_columns = int4_slab_columns(problem),
          .slab_bytes = static_cast<std::size_t>(bytes)};
}

}  // namespace

void convolve_int4(const Call& call, const fb::Coded& p, const conv::Tile& tile) {
  const Layout& layout = tile.layout;
  const Nibbles order = Nibbles::of(layout);
  const std::int8_t* const codes =
      call.in<std::int8_t>(1) + group_of(tile) * Nibbles::bytes_for(layout.size(tile.p.outputs()));
  const Int4Method method = choose_method(call, p, layout);
  if constexpr (mcu::kIsa == Isa::kDsp) {
    if (method.is_direct) return convolve_int4_with_dsp(call, tile, codes);
  }
  if (method.slab_columns == 0) return sum_directly(call, tile, codes, order, UINT32_MAX, 0);
  for_each_slab(
      call, tile, method.slab_columns, method.slab_bytes,
      [&](Range columns) {
        unpack(order, codes + layout.column(columns.begin) / 2, layout.size(columns.size()),
               call.scratch.data());
      },
      conv::convolve_any_int8);
}

void filter_int4(const Call& call, const fb::Coded& p, const conv::Tile& tile) {
  constexpr Nibbles kOrder{4};
  const fb::Conv& c = tile.p;
  const std::uint32_t channels = tile.outputs.end;
  if (lacks_scratch<int4_depthwise_scratch>({}, Problem::of(p, call.scratch.size())) !=
      Obstacle::kNone) {
    conv::Tile row_major = tile;
    row_major.layout = {tile.layout.rows, channels};
    return sum_directly(call, row_major, call.in<std::int8_t>(1), kOrder, c.outputs(), c.padding());
  }
  unpack(kOrder, call.in<std::int8_t>(1), std::size_t{tile.layout.rows} * channels,
         call.scratch.data());
  depthwise::filter_with_best(
      {{call.in<std::int8_t>(0), reinterpret_cast<const std::int8_t*>(call.scratch.data()),
        call.in<std::int32_t>(2), call.out<std::int8_t>(), channels, c.outputs(),
        c.window()->columns().taps()},
       c.padding(),
       0,
       requantizer_of(*c.requantization(), call, 3)},
      *c.window(), tile.pixels, call.isa);
}

}  // namespace ingot::kernels::coded
