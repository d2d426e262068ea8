// The builder, lowering, int8 conversion and shader recipe of bilinear resizing.
#include "compiler/ops/resize.h"

#include <ingot/kernels.h>

#include <optional>
#include <vector>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ops/integer_result.h"
#include "compiler/ops/window.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "format/write.h"
#include "kernels/resize/resize_generated.h"

namespace ingot {
namespace {

std::vector<fb::Blend> table_of(const std::vector<Blend>& blends) {
  std::vector<fb::Blend> table;
  table.reserve(blends.size());
  for (const Blend& blend : blends)
    table.emplace_back(narrow(blend.low), narrow(blend.high), blend.weight);
  return table;
}

}  // namespace

Value resize(Value x, op::Resize resize) {
  check_image(x);
  require(x->element() == (resize.integer ? Type::kInt8 : Type::kFloat32),
          "linear resizing is not supported on {}", to_string(x->element()));
  const Shape shape{x->shape()[0], std::ssize(resize.rows), std::ssize(resize.columns),
                    x->shape()[3]};
  return x->graph->add(std::move(resize), {x}, {x->element(), shape});
}

bool op::Resize::has_valid_type(const Node& node) const {
  const Value x = node.inputs[0];
  return x->rank() == 4 &&
         node.has_type(integer ? Type::kInt8 : Type::kFloat32,
                       {x->shape()[0], std::ssize(rows), std::ssize(columns), x->shape()[3]});
}

void op::Resize::lower(Lowering& to, const Node& node) const {
  const Shape& shape = node.inputs[0]->shape();
  fb::ResizeT params{.batch = narrow(shape[0]),
                     .height = narrow(shape[1]),
                     .width = narrow(shape[2]),
                     .channels = narrow(shape[3]),
                     .rows = table_of(rows),
                     .columns = table_of(columns)};
  const Kernel* kernel = &kernels::resize_f32;
  if (integer) {
    using enum op::Resize::Rounding;
    kernel = integer->rounding == kFixedPoint ? &kernels::resize_fixed_i8 : &kernels::resize_i8;
    params.input_zero_point = static_cast<std::int8_t>(integer->input_zero_point);
    params.output_zero_point = static_cast<std::int8_t>(integer->output_zero_point);
    params.scale = integer->scale;
    params.rounds_half_up = integer->rounding == kHalfUp;
  }
  to.add_step(node, *kernel, serialize_params(params), {to.access(node.inputs[0])},
              Precision::kExact);
}

std::size_t op::Resize::table_entries() const { return rows.size() + columns.size(); }

std::optional<InputAxes> op::Resize::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(result.axis == 0 || result.is_last());
}

Value op::Resize::to_integer(const Node& node, const IntegerResult& result) const {
  const Value x = int8_behind(node.inputs[0]);
  if (x == nullptr) return nullptr;
  const Integer arithmetic{Rounding::kHalfEven, scale_of(x->type).zero_point,
                           result.output.zero_point, result.ratio(x)};
  return result.clamped(resize(x, {rows, columns, arithmetic}));
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Resize& p) {
  return each_result(request, "resize",
                     {{"kRule", request.takes(Type::kFloat32)                       ? 0
                                : request.entry.kernel == &kernels::resize_fixed_i8 ? 2
                                                                                    : 1},
                      {"kHeight", p.height()},
                      {"kWidth", p.width()},
                      {"kChannels", p.channels()},
                      {"kRows", p.rows()->size()},
                      {"kColumns", p.columns()->size()},
                      {"kRowsAt", request.word_of(p.rows()->Data())},
                      {"kColumnsAt", request.word_of(p.columns()->Data())},
                      {"kInputZeroPoint", p.input_zero_point()},
                      {"kOutputZeroPoint", p.output_zero_point()},
                      {"kScale", p.scale()},
                      {"kRoundsHalfUp", p.rounds_half_up()}});
}

}  // namespace ingot::spirv
