// The builder, lowering and shader recipe of bucketize. Float boundaries are lowered to integer
// keys that sort in the same order.
#include "compiler/ops/bucketize.h"

#include <cmath>
#include <optional>
#include <vector>

#include "compiler/ir/constants.h"
#include "compiler/ir/input_use.h"
#include "compiler/ir/parallel_axes.h"
#include "compiler/ops/slice.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "format/write.h"
#include "kernels/bucketize/bucketize_generated.h"
#include "kernels/math/key.h"

namespace ingot {

void check_boundaries(const Tensor& boundaries) {
  const auto check = [&](const auto& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      require(!std::isnan(static_cast<double>(values[i])), "boundary {} is NaN", i);
      if (i > 0)
        require(values[i - 1] <= values[i], "its boundaries are not sorted: {} comes before {}",
                values[i - 1], values[i]);
    }
  };
  boundaries.type == Type::kFloat32 ? check(boundaries.values<float>())
                                    : check(boundaries.integers());
}

Value bucketize(Value x, Value boundaries, op::Bucketize options, Type result) {
  require_kernel_for<fb::Bucketize>({{x->element()}, result});
  require(x->element() == boundaries->element() && boundaries->rank() == 1,
          "its boundaries must be a list of {}", to_string(x->element()));
  check_boundaries(boundaries->tensor());
  if (boundaries->count() == 0) return broadcast_to(scalar(*x->graph, result, 0), x->shape());
  return x->graph->add(options, {x, boundaries}, {result, x->shape()});
}

Attributes op::Bucketize::attributes() const {
  return {{"ties_go_up", ties_go_up}, {"nan_bucket", nan_bucket}};
}

bool op::Bucketize::has_valid_type(const Node& node) const {
  return node.shape() == node.inputs[0]->shape() &&
         has_kernel_for<fb::Bucketize>(Signature::of(node));
}

void op::Bucketize::lower(Lowering& to, const Node& node) const {
  const Value values = node.inputs[0];
  const Value boundaries = node.inputs[1];
  Access keys = to.access(boundaries);
  if (values->element() == Type::kFloat32) {
    const Tensor floats = boundaries->tensor();
    std::vector<std::int32_t> converted;
    for (const float boundary : floats.values<float>()) converted.push_back(key_of(boundary));
    keys = to.add_constant(converted);
  }
  const fb::BucketizeT params{.count = narrow(node.count()),
                              .boundaries = narrow(boundaries->count()),
                              .ties = ties_go_up ? fb::Ties::Upper : fb::Ties::Lower,
                              .nan_bucket = nan_bucket};
  to.add_step(node, kernel_for<fb::Bucketize>(node), serialize_params(params),
              {to.access(values), keys}, Precision::kMoves)
      .edges = edges_at(boundaries->tensor().numbers());
}

std::optional<InputAxes> op::Bucketize::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(true);
}

bool op::Bucketize::note_use(const Node& node, std::size_t /*input*/, InputUse& use) const {
  for (const double boundary : node.inputs[1]->tensor().numbers()) use.add_boundary(boundary);
  return false;
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Bucketize& p) {
  return Recipe{"bucketize",
                {{"kCount", p.count()},
                 {"kBoundaries", p.boundaries()},
                 {"kTiesGoUp", p.ties() == fb::Ties::Upper},
                 {"kNanBucket", p.nan_bucket()},
                 {"kValuesAreFloat", request.takes(Type::kFloat32)},
                 {"kValuesAreInt64", request.footprint.inputs[0].element_bytes == 8},
                 {"kBucketsAreInt64", request.footprint.output.element_bytes == 8}},
                words(request),
                loop_of(32)};
}

}  // namespace ingot::spirv
