#include "compiler/spirv/families.h"
#include "kernels/common/entry.h"
#include "kernels/reduce/accumulate_generated.h"
#include "kernels/reduce/loops.h"
#include "kernels/reduce/reduce_generated.h"
#include "kernels/scan/scan_generated.h"
#include "kernels/softmax/softmax_generated.h"
#include "kernels/topk/topk_generated.h"

namespace ingot::spirv {
namespace {

Constants lines_of(std::uint32_t outer, std::uint32_t count, std::uint32_t inner = 1) {
  return {{"kLines", outer * inner}, {"kCount", count}, {"kInner", inner}};
}

Constants scaling_of(const fb::Requantization* p) {
  // These have one multiplier, whatever they say.
  return p != nullptr ? Constants{{"kPerChannel", false}} + constants_of(*p) : Constants();
}

Recipe accumulate(const Request& request) {
  const auto& p = request.params_as<fb::Accumulate>();
  Recipe recipe = each_result(request, "accumulate",
                              lines_of(1, p.count(), p.inner()) + pooling_constants(request, p) +
                                  scaling_of(p.requantization()) +
                                  Constants{{"kFold", static_cast<int>(p.fold())},
                                            {"kDone", p.done()},
                                            {"kTotal", p.total()},
                                            {"kChunk", p.chunk()}},
                              loop_of(p.count()));
  // The two float totals of a line are one result.
  if (request.names("f32") && p.done() + p.count() != p.total()) {
    recipe.constants.at("kResults") = p.inner();
    recipe.constants.at("kResultBytes") = 8;
    recipe.tiling = tiles(1, 1, 2 * p.inner(), 1, 2);
  }
  return recipe;
}

}  // namespace

MaybeRecipe reduce_recipe(const Request& request) {
  if (request.names("accumulate")) return accumulate(request);
  const auto& p = request.params_as<fb::Reduce>();
  const Constants lines = lines_of(p.outer(), p.count(), p.inner());
  if (request.names("qsum")) {
    return each_result(request, "accumulate",
                       lines + scaling_of(p.requantization()) +
                           Constants{{"kIsInt8", true},
                                     {"kInputZeroPoint", p.input_zero_point()},
                                     {"kTotal", p.count()}},
                       loop_of(p.count()));
  }
  return each_result(
      request, "reduce",
      lines + Constants{{"kType", types_of(request)[0]},
                        {"kOperation", operation_of(request)},
                        {"kChunk", kernels::reduce::kChunk},
                        {"kFinds", request.names("argmin") || request.names("argmax")},
                        {"kTakesLast", p.last_of_ties()}},
      loop_of(p.count()));
}

MaybeRecipe scan_recipe(const Request& request) {
  const auto& p = request.params_as<fb::Scan>();
  return Recipe{
      module_named("scan"),
      lines_of(p.outer(), p.count(), p.inner()) + Constants{{"kType", types_of(request)[0]},
                                                            {"kOperation", operation_of(request)},
                                                            {"kIsExclusive", p.is_exclusive()},
                                                            {"kIsReversed", p.is_reversed()}},
      tiles(p.outer(), p.count(), p.inner(), p.count(), 1), loop_of(p.count())};
}

MaybeRecipe topk_recipe(const Request& request) {
  const auto& p = request.params_as<fb::TopK>();
  return Recipe{module_named("topk"),
                lines_of(p.lines(), p.count()) + Constants{{"kType", types_of(request)[0]},
                                                           {"kK", p.k()},
                                                           {"kTakesLargest", p.takes_largest()}},
                scattered(p.lines() * p.count()), loop_of(p.count())};
}

MaybeRecipe softmax_recipe(const Request& request) {
  if (request.kernel == "softmax_f32") {
    const auto& p = request.params_as<fb::Softmax>();
    return Recipe{module_named(request.kernel),
                  lines_of(p.outer(), p.count(), p.inner()) + Constants{{"kLog", p.log()}},
                  tiles(p.outer(), p.count(), p.inner(), p.count(), 1), 3 * loop_of(p.count())};
  }
  if (request.kernel != "softmax_i8") return std::nullopt;
  const auto& p = request.params_as<fb::QuantizedSoftmax>();
  const std::uint64_t lines_in_a_word = std::min(p.lines(), p.count() % 4 == 0 ? 1U
                                                            : p.count() >= 2   ? 2U
                                                                               : 4U);
  return Recipe{module_named(request.kernel),
                lines_of(p.lines(), p.count()) + scaling_of(p.requantization()) +
                    Constants{{"kScale", p.scale()}},
                words(request), 32 + lines_in_a_word * 2 * loop_of(p.count())};
}

}  // namespace ingot::spirv
