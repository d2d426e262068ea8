#include <cmath>
#include <numeric>

#include "compiler/spirv/families.h"
#include "kernels/bucketize/bucketize_generated.h"
#include "kernels/common/entry.h"
#include "kernels/forest/forest_generated.h"
#include "kernels/forest/layout.h"
#include "kernels/gather/bags_generated.h"
#include "kernels/gather/gather_generated.h"
#include "kernels/scatter/scatter_generated.h"

namespace ingot::spirv {
namespace {

Constants extents_of(const flatbuffers::Vector<std::uint32_t>& extents) {
  Constants constants{{"kDepth", extents.size()}};
  for (std::uint32_t axis = 0; axis < extents.size(); ++axis)
    set(constants, "kExtents", axis, extents[axis]);
  return constants;
}

Recipe gather(const Request& request) {
  const auto& p = request.params_as<fb::Gather>();
  const std::uint32_t lookups_per_row = p.per_element() ? p.inner() : 1;
  const std::uint32_t row_bytes = p.inner() * p.element_bytes();
  const std::uint32_t lookup_bytes = row_bytes / lookups_per_row;
  const std::uint32_t output_bytes = p.batch() * p.outer() * p.count() * row_bytes;
  const std::uint32_t unit_bytes = std::gcd(lookup_bytes | request.step.inputs[0].offset(), 4U);
  Constants constants{{"kUnitBytes", unit_bytes},
                      {"kUnits", output_bytes / unit_bytes},
                      {"kUnitsPerRow", row_bytes / unit_bytes},
                      {"kUnitsPerLookup", lookup_bytes / unit_bytes},
                      {"kLookupsPerTable", p.count() * lookups_per_row},
                      {"kOuter", p.outer()},
                      {"kWraps", p.wraps()},
                      {"kIndicesAreInt64", request.names("i64")}};
  // Two invocations share an int64, so its words count as the elements.
  const fb::Tiling tiling =
      p.element_bytes() == 8 ? tiles(1, 1, output_bytes / 4, 1, 1) : words(request);
  return {module_named("gather"), constants + extents_of(*p.extents()), tiling};
}

Recipe bags(const Request& request) {
  const auto& p = request.params_as<fb::Bags>();
  constexpr std::array kOperations{0, 1, 4};  // Of values.glsl, for each mode.
  return each_result(request, "bags",
                     {{"kType", types_of(request)[0]},
                      {"kOperation", kOperations.at(static_cast<std::size_t>(p.mode()))},
                      {"kRows", p.rows()},
                      {"kWidth", p.width()},
                      {"kCount", p.count()},
                      {"kOffsetCount", request.footprint.inputs[2].elements.value()},
                      {"kIndicesAreInt64", request.names("i64")},
                      {"kHasWeights", p.has_weights()},
                      {"kHasPadding", p.has_padding()},
                      {"kPaddingLow", p.padding_index()},
                      {"kPaddingHigh", p.padding_index() >> 32},
                      {"kEmpty", p.empty()}},
                     loop_of(p.count()));
}

// The shader's float64 has no infinity or NaN.
bool is_finite(const fb::Forest& p) {
  const auto is_number = [](float x) { return std::isfinite(x); };
  return std::ranges::all_of(span_of(p.bases()), is_number) &&
         std::ranges::all_of(span_of(p.leaves()), is_number) &&
         std::ranges::all_of(span_of(p.nodes()), [&](const fb::TreeNode& node) {
           return node.link() != 0 || is_number(std::bit_cast<float>(node.value()));
         });
}

}  // namespace

MaybeRecipe gather_recipe(const Request& request) {
  return request.names("bags") ? bags(request) : gather(request);
}

MaybeRecipe scatter_recipe(const Request& request) {
  const auto& p = request.params_as<fb::Scatter>();
  return each_result(
      request, "scatter",
      extents_of(*p.extents()) +
          Constants{{"kType", types_of(request)[0]},
                    {"kOperation", operation_of(request)},
                    {"kRows", request.footprint.output.elements.value() / p.outer() / p.inner()},
                    {"kCount", p.count()},
                    {"kInner", p.inner()},
                    {"kPerElement", p.per_element()},
                    {"kWraps", p.wraps()}},
      loop_of(p.count()));
}

MaybeRecipe bucketize_recipe(const Request& request) {
  const auto& p = request.params_as<fb::Bucketize>();
  return Recipe{module_named("bucketize"),
                {{"kCount", p.count()},
                 {"kBoundaries", p.boundaries()},
                 {"kTiesGoUp", p.ties() == fb::Ties::Upper},
                 {"kNanBucket", p.nan_bucket()},
                 {"kValuesAreFloat", request.names("f32")},
                 {"kValuesAreInt64", request.footprint.inputs[0].element_bytes == 8},
                 {"kBucketsAreInt64", request.footprint.output.element_bytes == 8}},
                words(request),
                loop_of(32)};
}

MaybeRecipe forest_recipe(const Request& request) {
  const auto& p = request.params_as<fb::Forest>();
  if (!is_finite(p)) return std::nullopt;
  const std::uint32_t targets = p.bases()->size();
  std::uint64_t shared_turns = 0;
  std::vector<std::uint64_t> own_turns(targets);
  for (const fb::Grove& grove : span_of(p.groves())) {
    (grove.target() == kernels::forest::kWide ? shared_turns : own_turns[grove.target()]) +=
        loop_of(kernels::forest::kGroveTrees * (loop_of(grove.depth()) + 1));
  }
  const auto leaves = span_of(p.leaves());
  return each_result(request, "forest",
                     {{"kFeatures", p.features()},
                      {"kTargets", targets},
                      {"kColumnBits", p.column_bits()},
                      {"kGroves", p.groves()->size()},
                      {"kLastLeafRow", leaves.size() / targets - 1},
                      {"kNodesAt", request.word_of(p.nodes()->Data())},
                      {"kGrovesAt", request.word_of(p.groves()->Data())},
                      {"kBasesAt", request.word_of(p.bases()->Data())},
                      {"kLeavesAt", leaves.empty() ? 0 : request.word_of(leaves.data())}},
                     loop_of(p.groves()->size()) + shared_turns + std::ranges::max(own_turns));
}

}  // namespace ingot::spirv
