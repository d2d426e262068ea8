// What the model's file tells about its weights.
//
// Importers widen every weight to the type that its layer computes in, so that constant folding and
// the passes can rearrange it freely. They note here which narrower forms the file has. Lowering
// then stores a layer's weights in one of those forms again, if that changes no value.
#pragma once

#include <cstdint>
#include <set>

namespace ingot {

// The type in which `--weights` asks to store the weights of float layers.
enum class WeightType : std::uint8_t { kAsInModel, kFloat32, kFloat16, kInt8, kInt4 };

struct StoredWeights {
  // The size of a block that stands for all the weights of an output channel.
  static constexpr std::int64_t kWholeChannel = 0;

  // The bytes of the constants that were read from the file, with their scales.
  std::uint64_t file_bytes = 0;
  bool has_float16 = false;
  bool has_int4 = false;
  // The numbers of integer weights that share a scale in the model's float layers.
  std::set<std::int64_t> blocks;
  // Whether some float layer is defined to quantise its input as it runs, and whether some float
  // layer with int8 weights is defined not to.
  bool quantizes_inputs = false;
  bool keeps_inputs_float = false;

  WeightType wanted = WeightType::kAsInModel;
};

}  // namespace ingot
