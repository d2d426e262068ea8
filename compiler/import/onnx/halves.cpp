// Puts casts around the operators of a float16 graph.
#include "compiler/import/onnx/halves.h"

#include <algorithm>

#include "compiler/import/word_list.h"
#include "compiler/ops/ops.h"

namespace ingot::onnx {

bool widen_halves(std::string_view op, Values& inputs) {
  const auto is_real = [](Value x) { return x != nullptr && is_float(x->element()); };
  const auto is_half = [](Value x) { return x != nullptr && x->element() == Type::kFloat16; };
  if (std::ranges::none_of(inputs, is_half)) return false;
  // The first of these operators only move elements, and are best left to true float16 data.
  const bool is_stored = std::ranges::none_of(
      inputs, [&](Value x) { return is_half(x) && x->is(fn::kReversibleCast); });
  if ((is_stored && lists_word("Concat Expand Flatten Gather GatherND Reshape Slice Split Squeeze "
                               "Tile Transpose Unsqueeze",
                               op)) ||
      lists_word("BitCast Cast CastLike ConcatFromSequence EyeLike Identity If Loop Optional "
                 "OptionalGetElement "
                 "OptionalHasElement Scan SequenceAt SequenceConstruct SequenceErase "
                 "SequenceInsert SequenceLength "
                 "SequenceMap Shape Size SplitToSequence",
                 op))
    return false;
  const bool gives_halves = is_half(*std::ranges::find_if(inputs, is_real));
  for (Value& x : inputs) x = is_half(x) ? widen_weights(x) : x;
  return gives_halves;
}

void narrow_to_halves(std::string_view op, Values& results) {
  // The statistics of LayerNormalization are float32 in any case.
  const std::size_t count = op == "LayerNormalization" ? 1 : results.size();
  for (Value& y : std::span(results).first(count)) {
    // Rounding a dequantised constant would lose the integers that it is made of.
    if (y == nullptr || y->element() != Type::kFloat32 ||
        (y->is_constant() && op.ends_with("DequantizeLinear")))
      continue;
    y = pretend_half(y);
  }
}

}  // namespace ingot::onnx
