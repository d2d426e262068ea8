// The inner loops of the float32 matrix product on a microcontroller.
#include "kernels/matmul/mcu_f32.h"

#include "kernels/matmul/plain_sums.h"
#include "kernels/mcu/lanes.h"

#if defined(INGOT_MCU)
namespace ingot::kernels {

template <std::uint32_t kColumns>
void add_products(const float* x, const float* weights, std::size_t step, std::uint32_t count,
                  float* sums) {
  float own[kColumns];
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kColumns; ++i) own[i] = sums[i];
  const float* const end = x + count;
  if (kColumns == 1 && step == 1) {
    for (const float* last = end - count % 4; x != last; x += 4, weights += 4) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < 4; ++k) own[0] += x[k] * weights[k];
    }
  }
  for (; x != end; ++x, weights += step) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kColumns; ++i) own[i] += *x * weights[i];
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kColumns; ++i) sums[i] = own[i];
}
template void add_products<1>(const float*, const float*, std::size_t, std::uint32_t, float*);
template void add_products<4>(const float*, const float*, std::size_t, std::uint32_t, float*);

}  // namespace ingot::kernels
#endif

namespace ingot::kernels::matmul {

#if defined(INGOT_HELIUM) || defined(INGOT_DSP)

namespace {

float multiply_add(float x, float weight, float sum) {
#if defined(__ARM_FEATURE_FMA)
  return __builtin_fmaf(x, weight, sum);
#else
  return sum + x * weight;
#endif
}

// Adds to the sums of `kRows` rows and `kColumns` columns with the scalar FPU, whose 32 registers
// can hold them all. The rows of the weights are `kWidth` apart.
template <std::size_t kRows, std::size_t kColumns, std::size_t kWidth = kMcuFloatWidth>
[[gnu::noinline]] void add_tile(const float* inputs, std::size_t distance, const float* weights,
                                std::uint32_t count, float* sums) {
  float own[kRows * kColumns];
  const auto place = [](std::size_t i) { return i % kRows * kMcuFloatWidth + i / kRows; };
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kRows * kColumns; ++i) own[i] = sums[place(i)];
  const float* second = inputs + distance;
  do {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kRows * kColumns; ++i)
      own[i] = multiply_add(i % kRows == 0 ? *inputs : *second, weights[i / kRows], own[i]);
    ++inputs;
    ++second;
    weights += kWidth;
  } while (--count != 0);
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kRows * kColumns; ++i) sums[place(i)] = own[i];
}

}  // namespace

void McuFloatSums::add_column(const float* inputs, std::size_t distance, const float* weights,
                              std::uint32_t count) {
  add_tile<2, 1, 1>(inputs, distance, weights, count, sums_.data());
}

#endif

#if defined(INGOT_HELIUM)

void McuFloatSums::add(const float* inputs, std::size_t distance, const float* weights,
                       std::uint32_t count, std::uint32_t columns) {
  if (columns == 1) return add_tile<2, 1>(inputs, distance, weights, count, sums_.data());
  float32x4_t sums[4];
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 4; ++i) sums[i] = vldrwq_f32(&sums_[4 * i]);
  for (; count > 0; --count, ++inputs, weights += kMcuFloatWidth) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i)
      sums[i] = vfmaq_n_f32(sums[i], vldrwq_f32(weights + i % 2 * 4), inputs[i / 2 * distance]);
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 4; ++i) vstrwq_f32(&sums_[4 * i], sums[i]);
}

#elif defined(INGOT_DSP)

void McuFloatSums::add(const float* inputs, std::size_t distance, const float* weights,
                       std::uint32_t count, std::uint32_t columns) {
  if (columns <= 3) {
    for (std::size_t i = 0; i < columns; ++i)
      add_tile<2, 1>(inputs, distance, weights + i, count, &sums_[i]);
    return;
  }
  (distance == 0 ? add_tile<1, kMcuFloatWidth>
                 : add_tile<2, kMcuFloatWidth>)(inputs, distance, weights, count, sums_.data());
}

#endif

}  // namespace ingot::kernels::matmul
