// Lists the versions of each ONNX operator that the importer implements.
//
// A file states only an opset, which selects the latest version of each operator up to that number.
// An operator therefore keeps working under a later opset that did not change it. For an opset
// newer than the last one listed here, the file does not say which operators changed, so every
// operator is refused.
//
// To support a new opset, raise its domain's `last_opset`. tests/python/versions_test.py then names
// the operators that changed. Implement each change before raising that operator's `latest`.
#include "compiler/import/onnx/versions.h"

#include <span>

#include "compiler/import/word_list.h"
#include "host/error.h"

namespace ingot::onnx {
namespace {

struct Versions {
  std::int64_t first;
  std::int64_t latest;
  std::string_view operators;
};

// LayerNormalization and ThresholdedRelu are listed from opset 1, because ONNX Runtime defines them
// from there with the meaning that ONNX later standardised. Only ONNX Runtime has
// SimplifiedLayerNormalization.
constexpr Versions kStandardVersions[] = {
    {1, 1, "Not SimplifiedLayerNormalization"},
    {1, 7, "And Or Xor"},
    {1, 10, "Upsample"},
    {1, 13,
     "Abs ArgMax ArgMin Ceil Clip Concat Exp Floor Gather Greater Hardmax LRN Less Log "
     "LogSoftmax MatMul Max Mean Min Neg Reciprocal ReduceSum Sigmoid Slice Softmax Sqrt Sum "
     "Tanh Tile"},
    {1, 14, "Add Div Mul Relu Sub"},
    {1, 15, "BatchNormalization Pow"},
    {1, 16, "LeakyRelu PRelu"},
    {1, 17, "LayerNormalization"},
    {1, 18, "ReduceL1 ReduceL2 ReduceMean ReduceProd ReduceSumSquare Split"},
    {1, 19, "Equal"},
    {1, 20, "ReduceMax ReduceMin"},
    {1, 22,
     "AveragePool Conv ConvTranspose Dropout Elu GRU GlobalAveragePool GlobalLpPool "
     "GlobalMaxPool HardSigmoid InstanceNormalization LSTM LpNormalization LpPool MaxPool RNN "
     "Selu Softplus Softsign ThresholdedRelu"},
    {1, 24, "TopK"},
    {1, 25, "Constant Flatten Identity If Loop Pad Reshape Shape Size Squeeze Transpose Unsqueeze"},
    {1, 28, "Cast DepthToSpace ReduceLogSum ReduceLogSumExp SpaceToDepth"},
    {1, 29, "Gemm"},
    {7, 22, "Acos Asin Atan Cos Sin Tan"},
    {8, 13, "Expand"},
    {8, 25, "Scan"},
    {9, 9, "Shrink"},
    {9, 11, "Scatter"},
    {9, 13, "Erf NonZero Sign"},
    {9, 16, "Where"},
    {9, 20, "IsNaN"},
    {9, 22, "Acosh Asinh Atanh Cosh EyeLike MaxUnpool Sinh"},
    {9, 25, "ConstantOfShape"},
    {9, 28, "Compress OneHot"},
    {9, 29, "MeanVarianceNormalization"},
    {10, 10, "ConvInteger MatMulInteger QLinearConv"},
    {10, 11, "NonMaxSuppression"},
    {10, 19, "Resize"},
    {10, 20, "IsInf"},
    {10, 21, "QLinearMatMul"},
    {10, 22, "RoiAlign"},
    {10, 28, "DequantizeLinear Mod QuantizeLinear ReverseSequence"},
    {11, 11,
     "ConcatFromSequence DynamicQuantizeLinear SequenceAt SequenceConstruct SequenceEmpty "
     "SequenceErase SequenceInsert SequenceLength"},
    {11, 13, "GatherElements"},
    {11, 14, "CumSum"},
    {11, 22, "Round"},
    {11, 24, "SplitToSequence"},
    {11, 27, "Range"},
    {11, 28, "BitShift"},
    {11, 29, "GatherND ScatterElements ScatterND"},
    {12, 16, "GreaterOrEqual LessOrEqual"},
    {12, 28, "Celu Einsum"},
    {14, 14, "Trilu"},
    {14, 22, "HardSwish"},
    {15, 25, "CastLike"},
    {15, 28, "Optional OptionalGetElement OptionalHasElement"},
    {16, 22, "GridSample"},
    {17, 17, "BlackmanWindow HannWindow MelWeightMatrix STFT SequenceMap"},
    {17, 20, "DFT"},
    {17, 29, "HammingWindow"},
    {18, 18, "BitwiseAnd BitwiseNot BitwiseOr BitwiseXor CenterCropPad Col2Im"},
    {18, 21, "GroupNormalization"},
    {18, 22, "Mish"},
    {19, 22, "DeformConv"},
    {20, 20, "AffineGrid Gelu"},
    {23, 23, "RMSNormalization RotaryEmbedding"},
    {23, 25, "Attention"},
    {24, 24, "Swish TensorScatter"},
    {26, 26, "BitCast CumProd"},
    {27, 29, "CausalConvWithState LinearAttention"},
    {28, 28, "SwiGLU"},
    {29, 29, "DequantizePacked Expm1 GeGLU GroupedMatMul Log1p LogCumSumExp Pack Unpack"},
};

constexpr Versions kMlVersions[] = {
    {1, 1,
     "ArrayFeatureExtractor Binarizer FeatureVectorizer Imputer LinearClassifier "
     "LinearRegressor Normalizer OneHotEncoder SVMClassifier SVMRegressor Scaler ZipMap"},
    {1, 4, "LabelEncoder"},
    {1, 5, "TreeEnsembleClassifier TreeEnsembleRegressor"},
    {5, 5, "TreeEnsemble"},
};

// Each of ONNX Runtime's own operators has only version 1, so an empty list stands for all of them.
constexpr Versions kMicrosoftVersions[] = {{1, 1, ""}};

struct Domain {
  std::string_view prefix;
  std::int64_t last_opset;
  std::span<const Versions> versions;
};

// The default domain must come last, because its empty prefix matches every operator name.
constexpr Domain kDomains[] = {{"ai.onnx.ml.", 5, kMlVersions},
                               {"com.microsoft.", 1, kMicrosoftVersions},
                               {"", kNewestOpset, kStandardVersions}};

}  // namespace

std::string describe_newest_opsets() {
  std::string text = fmt::format("ai.onnx {}", kNewestOpset);
  for (const Domain& domain : kDomains) {
    if (domain.prefix.empty()) continue;
    const std::string_view name = domain.prefix.substr(0, domain.prefix.size() - 1);
    text += fmt::format(", {} {}", name, domain.last_opset);
  }
  return text;
}

void check_version(const NodeDefinition& node) {
  require(node.opset != 0, "the model imports no opset for its domain");
  const std::string_view op = node.op;
  const Domain& domain = *std::ranges::find_if(
      kDomains, [&](const Domain& candidate) { return op.starts_with(candidate.prefix); });
  const auto known = std::ranges::find_if(domain.versions, [&](const Versions& row) {
    return row.operators.empty() || lists_word(row.operators, op.substr(domain.prefix.size()));
  });
  require(known != domain.versions.end(), "Ingot knows no version of the operator");
  require(node.opset >= known->first,
          "it does not exist in opset {}; export the model with opset {} or later", node.opset,
          known->first);
  require(node.opset <= domain.last_opset,
          "its version in opset {} is unknown: Ingot knows its versions {} to {}, in opsets up to "
          "{}; export the model with one of those opsets, or update Ingot",
          node.opset, known->first, known->latest, domain.last_opset);
}

}  // namespace ingot::onnx
