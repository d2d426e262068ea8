// Rounds a layer's weights so that its outputs on the examples change as little as they can.
//
// For a filter with the errors e, that change is e' C e + (e' m)^2, where m and C are the mean and
// the covariance of its inputs. The bias takes back the second term. For the first, the weights are
// rounded one at a time, and each makes up for the errors of those before it, as in GPTQ.
#pragma once

#include "compiler/quantize/layer.h"

namespace ingot::quant {

struct RoundedWeights {
  std::vector<std::int8_t> codes;  // [channels][depth]
  std::vector<float> scales;
  // What to add to each channel's bias.
  std::vector<float> shifts;

  std::vector<float> filters() const;
};

// The moments of a layer's patches. C is kept in blocks along its diagonal, each with all the taps
// of some channels, so that its size is in proportion to the weights.
class Moments {
 public:
  // `runs` is about the number of times that `add` will be called.
  Moments(const Layer& layer, std::size_t runs);

  // `layer` may be any that has the same weights.
  void add(const Layer& layer, const float* x);
  // Turns the sums into factors. Call it once, between `add` and `round`.
  void finish();
  // Rounds to integers of 4 or 8 bits. No channel's scale is below its entry in `least_scales`.
  RoundedWeights round(const Layer& layer, int bits, std::span<const float> least_scales) const;

 private:
  struct Piece {
    std::size_t group;
    std::vector<std::size_t> weights;  // Their positions in a filter.
    std::vector<std::size_t> inputs;   // Their positions in a patch.
    std::vector<double> sums;
    // The lower triangle of the sums of products. `finish` replaces it with L and D, where C = L D
    // L'.
    std::vector<double> products;
    std::vector<float> lower;
    std::vector<double> diagonal;
  };

  void flush();
  void factorize(Piece& piece) const;

  std::size_t patch_size_;
  std::size_t patches_in_a_run_;
  std::vector<Piece> pieces_;
  std::vector<float> waiting_;
  std::uint64_t count_ = 0;
};

}  // namespace ingot::quant
