// Lists groups of ONNX operators that Ingot does not support, with the advice to give for each.
#include "compiler/import/onnx/unsupported.h"

#include "compiler/import/word_list.h"

namespace ingot::onnx {
namespace {

struct Group {
  std::string_view operators;  // Operator names, separated by spaces.
  std::string_view reason;
};

constexpr Group kGroups[] = {
    {"Compress ImageDecoder NonMaxSuppression NonZero Unique",
     "its output size depends on the data; cut the graph before it with --output, or export the "
     "model without its post-processing"},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss ai.onnx.preview.training.Adagrad "
     "ai.onnx.preview.training.Adam ai.onnx.preview.training.Gradient "
     "ai.onnx.preview.training.Momentum",
     "it serves training; export the model without its loss and optimiser"},
    {"Bernoulli Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike",
     "a plan draws no random numbers; make them an input of the model"},
    {"RegexFullMatch StringConcat StringNormalizer StringSplit TfIdfVectorizer",
     "text is not supported; export the model from its features on"},
    {"Optional OptionalGetElement OptionalHasElement SequenceAt SequenceConstruct SequenceErase "
     "SequenceInsert SequenceLength SequenceMap SplitToSequence",
     "sequences and optional values are not supported; use tensors"},
    {"DFT STFT",
     "Fourier transforms are not supported; make the spectrum an input, or write the transform as "
     "a "
     "convolution"},
};

}  // namespace

std::string_view why_unsupported(std::string_view op) {
  for (const Group& group : kGroups) {
    if (lists_word(group.operators, op)) return group.reason;
  }
  return "the operator is not supported";
}

}  // namespace ingot::onnx
