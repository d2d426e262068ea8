// The last stages of TFLite Micro's audio front end, which work on uint32 levels of the shape
// [..., channels]. kernels/micro/micro.fbs defines them.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"
#include "kernels/micro/micro_generated.h"

namespace ingot {
namespace op {

struct Levels {
  Function function;
  // The constants of the kernel, apart from the extents.
  fb::Noise noise = {};
  std::int64_t shift = 0;
  std::int64_t scale = 0;
  std::int64_t multiplier = 0;
  std::int32_t zero_point = 0;

  static constexpr std::string_view kName = "levels";
  Attributes attributes() const { return {function}; }
  static bool has_valid_type(const Node& node) { return node.shape() == node.inputs[0]->shape(); }
  void lower(Lowering& to, const Node& node) const;
  bool operator==(const Levels& other) const;
};

// The stages from samples to levels in one, which is the kernel `micro_analysis`.
struct Analysis {
  fb::AnalysisT params;

  static constexpr std::string_view kName = "analysis";
  static bool has_valid_type(const Node& node) { return node.rank() == 1; }
  void lower(Lowering& to, const Node& node) const;
  bool operator==(const Analysis& other) const;
};

}  // namespace op

// Returns the square roots of uint64 `sums`, shifted right by the int16 in `shifts` for each frame.
Value levels_of_sums(Value sums, Value shifts);

// Returns the estimate of the noise after each frame. `before` has one for each channel.
Value estimate_noise(Value levels, Value before, const fb::Noise& noise);
Value subtract_noise(Value levels, Value estimates, const fb::Noise& noise);

Value control_gain(Value levels, Value estimates, Value gains, std::int64_t shift);

// Returns `scale` times the logarithm of each level shifted left, as int16. If `to_int8` is given,
// that integer is then quantised with it.
Value log_of_levels(Value levels, std::int64_t shift, std::int64_t scale,
                    std::optional<Scale> to_int8 = {});

}  // namespace ingot
