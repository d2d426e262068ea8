// Decodes float weights, or multiplies one row straight from their codes, on a microcontroller with
// an FPU.
#include "kernels/coded/loops.h"
#include "kernels/mcu/factor.h"

#if defined(INGOT_HELIUM) || defined(INGOT_DSP)
namespace ingot::kernels::coded {
namespace {

// Converts the float16 in the low half of each lane.
mcu::Floats from_halves(mcu::Ints x) {
#if defined(INGOT_HELIUM)
  // binutils 2.40 doubles the numbers of this instruction's registers, so only q0 is right.
  register mcu::Ints y asm("q0") = x;
  asm("vcvtb.f32.f16 q0, q0" : "+w"(y));
  return mcu::as_floats(y);
#elif defined(__ARM_FP)
  auto y = std::bit_cast<float>(x);
  asm("vcvtb.f32.f16 %0, %0" : "+t"(y));
  return y;
#else
  return from_half(static_cast<std::uint32_t>(x));
#endif
}

void put_floats(auto lanes, float* to, mcu::Floats x) {
#if defined(INGOT_HELIUM)
  if constexpr (std::is_same_v<decltype(lanes), mcu::AllLanes>) {
    vstrwq_f32(to, x);
  } else {
    vstrwq_p_f32(to, x, lanes.mask);
  }
#else
  static_cast<void>(lanes);
  *to = x;
#endif
}

mcu::Floats floats_at([[maybe_unused]] auto lanes, const float* from) {
#if defined(INGOT_HELIUM)
  if constexpr (std::is_same_v<decltype(lanes), mcu::AllLanes>) {
    return vldrwq_f32(from);
  } else {
    return vldrwq_z_f32(from, lanes.mask);
  }
#else
  return *from;
#endif
}

template <fb::WeightCode kCode>
[[gnu::flatten, gnu::noinline]] void decode_block(const Matrix& m, const Decoding& part,
                                                  std::size_t index) {
  const std::size_t line_bytes = m.line_bytes(part.columns.begin);
  const std::size_t stride = part.stride;
  const std::uint32_t lines = m.line_of(part.rows.size() - 1) + 1;
  const std::int8_t* top = m.codes + m.offset(part.rows.begin, part.columns.begin);
  float* first = part.to;
  index += part.columns.begin;
  mcu::for_each_vector(part.columns.size(), [&](auto lanes) {
    const std::int8_t* line = std::exchange(top, top + mcu::kLanes * m.code_bytes());
    float* to = std::exchange(first, first + mcu::kLanes);
    const auto put = [&](mcu::Floats x) { put_floats(lanes, std::exchange(to, to + stride), x); };
    if constexpr (kCode == fb::WeightCode::Float16) {
#pragma GCC unroll 4
      for (std::uint32_t left = lines; left != 0; --left, line += line_bytes)
        put(from_halves(lanes.load(reinterpret_cast<const std::int16_t*>(line))));
    } else {
      const mcu::Floats scales = floats_at(lanes, m.scales + index);
      const mcu::Ints zeros =
          m.zero_points != nullptr ? lanes.load(m.zero_points + index) : mcu::spread(0);
#pragma GCC unroll 4
      for (std::uint32_t left = lines; left != 0; --left, line += line_bytes) {
        const mcu::Ints q = lanes.load(line);
        if constexpr (kCode == fb::WeightCode::Int4)
          put(mcu::to_floats((q << 28 >> 28) - zeros) * scales);
        put(mcu::to_floats((kCode == fb::WeightCode::Int4 ? q >> 4 : q) - zeros) * scales);
      }
      index += mcu::kLanes;
    }
  });
}

mcu::Floats add_product(mcu::Floats sum, mcu::Floats weights, float x) {
#if defined(INGOT_HELIUM)
  return vfmaq_n_f32(sum, weights, x);
#elif defined(__ARM_FEATURE_FMA)
  return __builtin_fmaf(weights, x, sum);
#else
  return sum + weights * x;
#endif
}

// Adds to `totals` the products of `rows` of one block, for the kMcuRowColumns columns from
// `column` on. Those past a narrow panel read other weights, and their totals mean nothing.
template <fb::WeightCode kCode, bool kHasZeroPoints>
[[gnu::flatten, gnu::noinline]] void add_block(const Matrix& m, Range rows, std::size_t index,
                                               const float* x, std::uint32_t column,
                                               float* totals) {
  using enum fb::WeightCode;
  constexpr std::uint32_t kVectors = kMcuRowColumns / mcu::kLanes;
  constexpr mcu::AllLanes kAll;
  const std::uint32_t width = std::min(kMcuRowColumns, m.columns - column);
  std::array<float, kMcuRowColumns> numbers;
  for (std::uint32_t j = 0; kHasZeroPoints && j < kMcuRowColumns; ++j)
    numbers[j] = m.zero_points[index + column + std::min(j, width - 1)];
  mcu::Floats zeros[kVectors];
  mcu::Floats sums[kVectors];
#pragma GCC unroll 8
  for (std::size_t v = 0; v < kVectors; ++v) {
    sums[v] = mcu::to_floats(mcu::spread(0));
    zeros[v] = kHasZeroPoints ? floats_at(kAll, &numbers[v * mcu::kLanes]) : sums[v];
  }
  const std::size_t line_bytes = m.line_bytes(column);
  const std::int8_t* line = m.codes + m.offset(rows.begin, column);
  const auto add_line = [&](float first, [[maybe_unused]] float second) {
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) {
      const auto add = [&](mcu::Ints q, float input) {
        const mcu::Floats weights = mcu::to_floats(q);
        sums[v] = add_product(sums[v], kHasZeroPoints ? weights - zeros[v] : weights, input);
      };
      if constexpr (kCode == Float16) {
        const auto* halves = reinterpret_cast<const std::int16_t*>(line) + v * mcu::kLanes;
        sums[v] = add_product(sums[v], from_halves(kAll.load(halves)), first);
      } else if constexpr (kCode == Int8) {
        add(kAll.load(line + v * mcu::kLanes), first);
      } else {
        const mcu::Ints q = kAll.load(line + v * mcu::kLanes);
        add(q << 28 >> 28, first);
        add(q >> 4, second);
      }
    }
    line += line_bytes;
  };
  constexpr std::uint32_t kRowsInLine = kCode == Int4 ? 2 : 1;
  for (std::uint32_t left = rows.size() / kRowsInLine; left != 0; --left, x += kRowsInLine)
    add_line(x[0], x[kRowsInLine - 1]);
  if (rows.size() % kRowsInLine != 0) add_line(x[0], 0);
#pragma GCC unroll 8
  for (std::size_t v = 0; v < kVectors; ++v) put_floats(kAll, &numbers[v * mcu::kLanes], sums[v]);
  for (std::size_t j = 0; j < width; ++j)
    totals[j] += kCode == Float16 ? numbers[j] : numbers[j] * m.scales[index + column + j];
}

}  // namespace

void multiply_row_on_mcu(const Matrix& m, const float* x, std::uint32_t column, float* sums) {
  using enum fb::WeightCode;
  const bool is_offset = m.zero_points != nullptr;
  const auto add = m.code == Float16 ? add_block<Float16, false>
                   : m.code == Int8  ? (is_offset ? add_block<Int8, true> : add_block<Int8, false>)
                                     : (is_offset ? add_block<Int4, true> : add_block<Int4, false>);
  std::fill_n(sums, kMcuRowColumns, 0.0F);
  for_each_block(m, {0, m.rows}, [&](Range rows, std::size_t index) {
    add(m, rows, index, x + rows.begin, column, sums);
  });
}

void decode_on_mcu(const Matrix& m, const Decoding& part) {
  using enum fb::WeightCode;
  const auto decode = m.code == Float16 ? decode_block<Float16>
                      : m.code == Int8  ? decode_block<Int8>
                                        : decode_block<Int4>;
  for_each_block(m, part.rows, [&](Range rows, std::size_t index) {
    decode(
        m,
        {rows, part.columns, part.to + (rows.begin - part.rows.begin) * part.stride, part.stride},
        index);
  });
}

}  // namespace ingot::kernels::coded
#endif
