// The builder, lowering and shader recipe of the conversion of a camera's frame.
#include "compiler/ops/pixels.h"

#include <algorithm>

#include "compiler/ops/size.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "kernels/camera/camera_generated.h"

namespace ingot {
namespace {

// Returns the outputs in `part` of `axis`. Pixels are sampled at their centres.
fb::Sweeping sweeping_of(const PixelAxis& axis, Range part) {
  const std::int64_t step = ((axis.count << 16) + axis.outputs / 2) / axis.outputs;
  // The step's rounding error is spread over both ends. Adding 16 rounds the 11-bit weights.
  const std::int64_t origin = (axis.first << 16) +
                              (((axis.count - 1) << 16) - step * (axis.outputs - 1)) / 2 +
                              (axis.count != axis.outputs ? 16 : 0);
  return {part.size(), static_cast<std::int32_t>(origin + part.begin * step), narrow(step),
          static_cast<std::uint16_t>(axis.first),
          static_cast<std::uint16_t>(axis.first + axis.count - 1)};
}

Shape image_shape_of(const op::Pixels& conversion) {
  return {1, conversion.rows.outputs, conversion.columns.outputs, conversion.is_grey ? 1 : 3};
}

}  // namespace

TensorType frame_type(std::string_view format, std::int64_t rows, std::int64_t columns) {
  require(std::min(rows, columns) >= 1 && std::max(rows, columns) < kMostFramePixels,
          "a frame of {}x{} does not have 1 to {} pixels a side", columns, rows,
          kMostFramePixels - 1);
  require((format != "yuyv" && format != "nv12") || columns % 2 == 0,
          "{} needs an even width, not {}", format, columns);
  require(format != "nv12" || rows % 2 == 0, "nv12 needs an even height, not {}", rows);
  if (format == "nv12") return {Type::kUint8, {1, rows / 2 * 3, columns}};
  if (format.starts_with("rgb565")) return {Type::kUint16, {1, rows, columns}};
  return {Type::kUint8, {1, rows, columns, format == "gray" ? 1 : format == "yuyv" ? 2 : 3}};
}

Value convert_pixels(Value frame, op::Pixels conversion, Type result) {
  require_format_2(*frame->graph, "it converts a camera's frame");
  const Shape shape = image_shape_of(conversion);
  frame_type("gray", shape[1], shape[2]);  // Checks the size.
  return frame->graph->add(std::move(conversion), {frame}, {result, shape});
}

bool op::Pixels::has_valid_type(const Node& node) const {
  const TensorType frame = frame_type(format, rows.extent, columns.extent);
  return node.inputs[0]->has_type(frame.element, frame.shape) &&
         node.shape() == image_shape_of(*this);
}

void op::Pixels::lower(Lowering& to, const Node& node) const {
  const auto params_for = [self = *this](const PixelAxis& own_rows, Range part) {
    return serialize_params(
        fb::CameraT{.height = static_cast<std::uint16_t>(own_rows.extent),
                    .width = static_cast<std::uint16_t>(self.columns.extent),
                    .rows = sweeping_of(own_rows, part),
                    .columns = sweeping_of(self.columns, {0, narrow(self.columns.outputs)}),
                    .is_grey = self.is_grey,
                    .is_bgr = self.is_bgr,
                    .has_tables = !self.tables.empty()});
  };
  const Value frame = node.inputs[0];
  Operands inputs{to.access(frame)};
  if (!tables.empty()) inputs.emplace_back(to.add_constant(tables));
  Step& step = to.add_step(node, kernel_for<fb::Camera>({{frame->element()}, Type::kUint8}, format),
                           params_for(rows, {0, narrow(rows.outputs)}), inputs, Precision::kMoves);
  if (rows.outputs == 1) return;
  Rows bands{.per_image = narrow(rows.outputs),
             .output = RowSpan::dense(node.count() / rows.outputs, rows.outputs),
             .params = [params_for, all = rows](Range part) { return params_for(all, part); }};
  // Where each row comes from one row of the frame, a band frees those that it has read.
  if (rows == PixelAxis::whole(rows.extent) && format != "nv12") {
    bands.inputs[0] =
        RowSpan::dense(static_cast<std::int64_t>(frame->type.bytes()) / rows.extent, rows.extent);
    bands.params = [params_for](Range part) {
      return params_for(PixelAxis::whole(part.size()), {0, part.size()});
    };
  }
  step.rows = std::make_shared<Rows>(std::move(bands));
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Camera& p) {
  return each_result(request, "camera",
                     {{"kFormat", std::ranges::find(kPixelFormats, request.entry.function) -
                                      kPixelFormats.begin()},
                      {"kHeight", p.height()},
                      {"kWidth", p.width()},
                      {"kRowsAt", request.word_of(p.rows())},
                      {"kColumnsAt", request.word_of(p.columns())},
                      {"kColumns", p.columns()->count()},
                      {"kIsGrey", p.is_grey()},
                      {"kIsBgr", p.is_bgr()},
                      {"kHasTables", p.has_tables()}});
}

}  // namespace ingot::spirv
