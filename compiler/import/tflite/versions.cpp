// Lists the latest version of each TFLite operator that the importer accepts, which is the latest
// that LiteRT 2.4 registers. Each version up to that one adds a type, a rank, a kind of
// quantisation or an option. The importer can see each of those in the file, and either implements
// or refuses it. A later version might rely on a field that tflite.fbs lacks, which the importer
// would miss.
#include "compiler/import/tflite/versions.h"

#include "compiler/import/word_list.h"
#include "host/error.h"

namespace ingot::tflite {
namespace {

struct LatestVersion {
  std::int32_t version;
  std::string_view operators;
};

// An operator that is not listed here has only version 1.
constexpr LatestVersion kLatestVersions[] = {
    {2,
     "COS DEPTH_TO_SPACE DIV EXP FAKE_QUANT FLOOR_MOD L2_NORMALIZATION LEAKY_RELU LESS_EQUAL LOG "
     "LOG_SOFTMAX RANGE REDUCE_PROD SELECT_V2 SIGN SIN SPACE_TO_DEPTH SQRT SQUARED_DIFFERENCE "
     "SQUEEZE SUM Landmarks2TransformMatrix TransformLandmarks TransformTensorBilinear"},
    {3,
     "ARG_MAX ARG_MIN AVERAGE_POOL_2D BIDIRECTIONAL_SEQUENCE_LSTM BIDIRECTIONAL_SEQUENCE_RNN "
     "FLOOR_DIV GELU GREATER GREATER_EQUAL LESS LOGISTIC MAX_POOL_2D MEAN MIRROR_PAD "
     "REDUCE_MAX REDUCE_MIN RELU RELU6 RNN RSQRT SPARSE_TO_DENSE SPLIT_V TANH TILE TOPK_V2 "
     "UNIDIRECTIONAL_SEQUENCE_RNN"},
    {4,
     "BATCH_TO_SPACE_ND LSTM MAXIMUM MINIMUM NOT_EQUAL RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR "
     "REVERSE_V2 SELECT SOFTMAX SPACE_TO_BATCH_ND SVDF UNIDIRECTIONAL_SEQUENCE_LSTM"},
    {5, "ABS BATCH_MATMUL BROADCAST_TO EQUAL FILL PACK SPLIT SUB TRANSPOSE_CONV"},
    {6, "ADD DYNAMIC_UPDATE_SLICE EMBEDDING_LOOKUP GATHER_ND PAD PADV2 QUANTIZE UNPACK"},
    {7, "CONCATENATION DEPTHWISE_CONV_2D"},
    {8, "CONV_2D GATHER MUL SLICE STRIDED_SLICE"},
    {9, "TRANSPOSE"},
    {10, "CAST DEQUANTIZE"},
    {17, "FULLY_CONNECTED"},
};

}  // namespace

void check_version(std::string_view name, std::int32_t version) {
  if (version <= 1) return;
  name.remove_prefix(name.rfind(' ') + 1);  // Drops "custom operator ".
  const auto* listed = std::ranges::find_if(
      kLatestVersions, [&](const LatestVersion& row) { return lists_word(row.operators, name); });
  const std::int32_t latest = listed != std::end(kLatestVersions) ? listed->version : 1;
  require(version <= latest,
          "its version {} is unknown: Ingot knows its versions up to {}; convert the model with an "
          "older converter, or update Ingot",
          version, latest);
}

}  // namespace ingot::tflite
