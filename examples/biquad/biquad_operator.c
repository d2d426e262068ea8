/* A biquad filter as a custom operator. Its state lets a signal arrive a block at a time. */
#include <ingot/operator.h>

/* These are the "parameters" of biquad.json, in their order. */
struct Biquad {
  uint32_t channels;
  uint32_t samples;
  float b[3];
  float a[2]; /* a1 and a2, since a0 is 1. */
};

static bool measure(const struct Biquad* p, ingot_footprint* footprint) {
  const ingot_extent signal =
      ingot_extent_of(ingot_product(p->channels, p->samples), sizeof(float));
  const ingot_extent delays = ingot_extent_of(ingot_product(p->channels, 2), sizeof(float));
  footprint->inputs[0] = footprint->outputs[0] = signal;
  footprint->inputs[1] = footprint->outputs[1] = delays;
  footprint->work = ingot_product(signal.elements, 5);
  return true;
}

/* This is the transposed direct form II. */
static void run(const struct Biquad* p, const void* const* inputs, void* const* outputs) {
  const float* x = (const float*)inputs[0];
  const float* delays = (const float*)inputs[1];
  float* y = (float*)outputs[0];
  float* next_delays = (float*)outputs[1];
  for (uint32_t channel = 0; channel < p->channels; ++channel) {
    float z1 = *delays++;
    float z2 = *delays++;
    for (uint32_t i = 0; i < p->samples; ++i) {
      const float in = *x++;
      const float out = p->b[0] * in + z1;
      z1 = p->b[1] * in - p->a[0] * out + z2;
      z2 = p->b[2] * in - p->a[1] * out;
      *y++ = out;
    }
    *next_delays++ = z1;
    *next_delays++ = z2;
  }
}

INGOT_OPERATOR(biquad, struct Biquad, measure, run);
