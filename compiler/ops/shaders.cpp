// Lists the kernel parameter tables that have a `recipe_of`, and dispatches to the right one.
#include "compiler/ops/shaders.h"

#include "compiler/program/recipe.h"
#include "kernels/all_families.h"

namespace ingot::spirv {

// clang-format off
#define INGOT_FOR_EACH_SHADED(X) \
  X(Accumulate) \
  X(Bags) \
  X(Bank) \
  X(Bucketize) \
  X(Camera) \
  X(Choice) \
  X(Coded) \
  X(Conv) \
  X(Copy) \
  X(Depthwise) \
  X(Elementwise) \
  X(Fft) \
  X(Forest) \
  X(Frames) \
  X(Gather) \
  X(Int16Binary) \
  X(Int16Conv) \
  X(Int16Curve) \
  X(Int16Pool) \
  X(Int16Rescale) \
  X(Int16Softmax) \
  X(IntegerLstm) \
  X(Levels) \
  X(Lookup) \
  X(Matmul) \
  X(Pool) \
  X(Power) \
  X(QuantizedElementwise) \
  X(QuantizedSoftmax) \
  X(Recurrent) \
  X(Reduce) \
  X(Resize) \
  X(Scan) \
  X(Scatter) \
  X(Softmax) \
  X(TopK)
// clang-format on

#define INGOT_DECLARE_RECIPE(Params) \
  MaybeRecipe recipe_of(const Request& request, const fb::Params& p);
INGOT_FOR_EACH_SHADED(INGOT_DECLARE_RECIPE)

MaybeRecipe find_recipe(const Request& request) {
#define INGOT_TRY_RECIPE(Params)                             \
  if (request.entry.group.params == params_id<fb::Params>()) \
    return recipe_of(request, *flatbuffers::GetRoot<fb::Params>(request.params));
  INGOT_FOR_EACH_SHADED(INGOT_TRY_RECIPE)
  return std::nullopt;
}

}  // namespace ingot::spirv
