// Builds the parameters for each band of a reduction, and chooses the accumulating kernel's shader.
#include "compiler/ops/accumulate.h"

#include <ingot/kernels.h>

#include <memory>

#include "compiler/ir/shapes.h"
#include "compiler/ops/window_shader.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "compiler/program/split.h"
#include "format/write.h"
#include "kernels/reduce/accumulate_generated.h"

namespace ingot {

SharedRows split_reduction(const Node& node, std::size_t first, std::size_t end,
                           fb::AccumulateT params) {
  const Shape& shape = node.inputs[0]->shape();
  while (first + 1 < end && shape[first] == 1) ++first;
  const std::uint32_t images = narrow(count_between(shape, 0, first));
  const std::uint32_t count = narrow(shape[first]);
  params.inner = narrow(count_between(shape, end, shape.size()));
  params.total = narrow(count_between(shape, first, end));
  const bool is_float = node.element() == Type::kFloat32;
  // A single row needs no split. A contiguous float line is not split either: SIMD kernels sum it
  // across their lanes, so summing it in bands would round differently.
  if (count == 1 || (is_float && params.inner == 1)) return nullptr;
  const std::int64_t result = static_cast<std::int64_t>(node.type.bytes()) / images;
  return std::make_shared<Rows>(
      Rows{.images = images,
           .per_image = count,
           .inputs = {RowSpan::dense(
               static_cast<std::int64_t>(node.inputs[0]->type.bytes()) / images / count, count)},
           .output = {.extent = result, .image_stride = result},
           .params =
               [params, each = params.total / count](Range band) {
                 fb::AccumulateT part = params;
                 part.done = band.begin * each;
                 part.count = band.size() * each;
                 return serialize_params(part);
               },
           .accumulation = Rows::Accumulation{
               is_float ? &kernels::reduce_accumulate_f32 : &kernels::reduce_accumulate_i8,
               is_float ? Type::kFloat32 : Type::kInt32,
               std::size_t{params.inner} * (is_float ? 8 : 4)}});
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Accumulate& p) {
  Recipe recipe = each_result(request, "accumulate",
                              line_constants(1, p.count(), p.inner()) +
                                  pooling_constants(request, p) + scaling_of(p.requantization()) +
                                  Constants{{"kFold", static_cast<int>(p.fold())},
                                            {"kDone", p.done()},
                                            {"kTotal", p.total()},
                                            {"kChunk", p.chunk()}},
                              loop_of(p.count()));
  // Every band but the last outputs two float totals for each line. The shader treats that pair as
  // one 8-byte result.
  if (request.takes(Type::kFloat32) && p.done() + p.count() != p.total()) {
    recipe.constants.at("kResults") = p.inner();
    recipe.constants.at("kResultBytes") = 8;
    recipe.tiling = tiles(1, 1, 2 * p.inner(), 1, 2);
  }
  return recipe;
}

}  // namespace ingot::spirv
