// Lists groups of ONNX operators that Ingot does not support, with the advice to give for each.
#include "compiler/import/onnx/unsupported.h"

#include "compiler/import/word_list.h"

namespace ingot::onnx {
namespace {

constexpr Unsupported kGroups[] = {
    {"ImageDecoder Unique", "its output size depends on the data"},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss ai.onnx.preview.training.Adagrad "
     "ai.onnx.preview.training.Adam ai.onnx.preview.training.Gradient "
     "ai.onnx.preview.training.Momentum",
     "it serves training; export the model without its loss and optimiser"},
    {"Bernoulli Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike",
     "a plan draws no random numbers; make them an input of the model"},
    {"RegexFullMatch StringConcat StringNormalizer StringSplit TfIdfVectorizer",
     "text is not supported; export the model from its features on"},
};

}  // namespace

std::string_view why_unsupported(std::string_view op) {
  if (op.starts_with("com.microsoft.nchwc.")) {
    return "ONNX Runtime arranged its weights for the CPU that saved the model; compile the "
           "original, or save it with the optimisation level ORT_ENABLE_EXTENDED";
  }
  return reason_in(kGroups, op, kCanBeCustom);
}

}  // namespace ingot::onnx
