// The interface between the spectrum kernels and their inner loops.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/simd/dispatch.h"
#include "kernels/spectrum/spectrum_generated.h"

namespace ingot::kernels::spectrum {

// Every `count` is at least one.
struct Loops {
  void (*multiply)(const float* x, const float* window, std::uint32_t count, float* y);
  std::int32_t (*add_up)(const std::int16_t* x, std::uint32_t count);
  // Computes the elements of a frame that have a predecessor, which is why it reads x[-1].
  void (*emphasize)(const std::int16_t* x, const float* window, std::uint32_t count, float* y,
                    float mean, float emphasis);
  void (*power)(const float* x, std::uint32_t count, float* y, bool takes_root);
  void (*filter)(const float* x, std::span<const fb::Filter> filters, const float* weights,
                 float* y);
};
INGOT_VARIANTS(Loops, loops_for)

// With DSP or Helium, mcu.cpp defines these.
void multiply_on_mcu(const float* x, const float* window, std::uint32_t count, float* y);
std::int32_t add_up_on_mcu(const std::int16_t* x, std::uint32_t count);
void emphasize_on_mcu(const std::int16_t* x, const float* window, std::uint32_t count, float* y,
                      float mean, float emphasis);
void power_on_mcu(const float* x, std::uint32_t count, float* y, bool takes_root);
void filter_on_mcu(const float* x, std::span<const fb::Filter> filters, const float* weights,
                   float* y);

}  // namespace ingot::kernels::spectrum
